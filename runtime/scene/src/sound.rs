//! Reads a sound file, and stops at a limit. Fyrox would decode all that a small file unpacks to.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;

use fyrox::asset::loader::{BoxedLoaderFuture, LoaderPayload, ResourceLoader};
use fyrox::asset::{io::ResourceIo, state::LoadError};
use fyrox::core::{TypeUuidProvider, Uuid};
use fyrox::scene::sound::{DataSource, SoundBuffer};
use symphonia::core::audio::SampleBuffer;
use symphonia::core::errors::Error;
use symphonia::core::io::MediaSourceStream;

const RATES: std::ops::RangeInclusive<u32> = 4000..=96_000;
/// Of a sound that a scene plays.
const LONGEST_SECONDS: u32 = 300;

pub(crate) struct SoundLoader;

impl ResourceLoader for SoundLoader {
    fn extensions(&self) -> &[&str] {
        &["wav", "ogg"]
    }

    fn data_type_uuid(&self) -> Uuid {
        <SoundBuffer as TypeUuidProvider>::type_uuid()
    }

    fn load(&self, path: PathBuf, io: Arc<dyn ResourceIo>) -> BoxedLoaderFuture {
        Box::pin(async move {
            let bytes = io.load_file(&path).await.map_err(LoadError::new)?;
            let sound = decode_sound(bytes.into(), LONGEST_SECONDS);
            sound.map(LoaderPayload::new).map_err(LoadError::new)
        })
    }
}

/// Decodes WAV or Ogg Vorbis. The decoder may panic on a damaged file.
pub fn decode_sound(bytes: Arc<[u8]>, longest_seconds: u32) -> Result<SoundBuffer, String> {
    let source = samples(bytes, longest_seconds)?;
    SoundBuffer::raw_generic(source).map_err(|_| unreadable("its channels change"))
}

fn unreadable(cause: impl std::fmt::Display) -> String {
    format!("the sound cannot be read ({cause}). Save it as WAV or Ogg Vorbis.")
}

fn samples(bytes: Arc<[u8]>, longest_seconds: u32) -> Result<DataSource, String> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let probe = symphonia::default::get_probe();
    let found = probe.format(&Default::default(), stream, &Default::default(), &Default::default());
    let mut reader = found.map_err(unreadable)?.format;
    let track = reader.default_track().ok_or_else(|| unreadable("it has no track"))?;
    let (id, format) = (track.id, &track.codec_params);
    let channels = format.channels.map_or(0, |channels| channels.count());
    let Some(rate) =
        format.sample_rate.filter(|rate| RATES.contains(rate) && matches!(channels, 1 | 2))
    else {
        return Err("a sound must be mono or stereo, at 4 to 96 kHz. Convert it.".into());
    };
    let codecs = symphonia::default::get_codecs();
    let mut decoder = codecs.make(format, &Default::default()).map_err(unreadable)?;
    let mut samples = Vec::new();
    loop {
        let packet = match reader.next_packet() {
            Ok(packet) if packet.track_id() != id => continue,
            Ok(packet) => packet,
            Err(Error::IoError(_) | Error::ResetRequired) => break,
            Err(error) => return Err(unreadable(error)),
        };
        let block = decoder.decode(&packet).map_err(unreadable)?;
        let mut interleaved = SampleBuffer::<f32>::new(block.capacity() as u64, *block.spec());
        interleaved.copy_interleaved_ref(block);
        samples.extend(interleaved.samples().iter().map(|sample| sample.clamp(-1.0, 1.0)));
        if samples.len() > (longest_seconds * rate) as usize * channels {
            return Err(format!("the sound is longer than {longest_seconds} seconds. Shorten it."));
        }
    }
    if samples.len() < 2 * channels {
        return Err(unreadable("it is empty"));
    }
    Ok(DataSource::Raw { sample_rate: rate as usize, channel_count: channels, samples })
}
