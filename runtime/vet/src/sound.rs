//! Decodes a sound, and stops at a limit.
//!
//! symphonia allocates whatever a tag or a codebook claims, so it is shown no tags, and its
//! codebooks are added up first.

mod ogg;
mod wave;

use symphonia::core::audio::SampleBuffer;
use symphonia::core::codecs::Decoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::Packet;

use crate::limits::SOUND_SECONDS;
use crate::outline::unless_panic;

const RATES: std::ops::RangeInclusive<u32> = 4000..=96_000;

pub struct Sound {
    pub rate: u32,
    /// 1 or 2.
    pub channels: usize,
    /// Each from -1 to 1, with the channels taking turns.
    pub samples: Vec<f32>,
}

/// A file whose headers have been read. No more is decoded than they declare.
struct Track<'a> {
    rate: u32,
    channels: usize,
    frames: u64,
    packets: Box<dyn Iterator<Item = Packet> + 'a>,
    decoder: Box<dyn FnOnce() -> Result<Box<dyn Decoder>, Error> + 'a>,
}

impl Sound {
    /// Decodes WAV or Ogg Vorbis.
    pub fn decode(bytes: &[u8], longest_seconds: u32) -> Result<Self, String> {
        let sound = unless_panic(|| Track::open(bytes, longest_seconds)?.decode());
        sound.unwrap_or_else(|| Err(unreadable("it is damaged")))
    }
}

/// A sound that cannot be played weighs nothing: that is found when it is loaded.
pub(crate) fn weight(bytes: &[u8]) -> u64 {
    let track = unless_panic(|| Track::open(bytes, SOUND_SECONDS).ok()).flatten();
    track.map_or(0, |track| track.frames * track.channels as u64 * 4)
}

fn unreadable(cause: impl std::fmt::Display) -> String {
    format!("the sound cannot be read ({cause}). Save it as WAV or Ogg Vorbis.")
}

impl<'a> Track<'a> {
    fn open(bytes: &'a [u8], longest_seconds: u32) -> Result<Self, String> {
        let track = match bytes.first_chunk() {
            Some(b"OggS") => ogg::open(bytes),
            Some(b"RIFF") => wave::open(bytes),
            _ => Err(Error::Unsupported("its format")),
        };
        let track = track.map_err(unreadable)?;
        if !RATES.contains(&track.rate) || !matches!(track.channels, 1 | 2) {
            return Err("a sound must be mono or stereo, at 4 to 96 kHz. Convert it.".into());
        }
        if track.frames > u64::from(longest_seconds) * u64::from(track.rate) {
            return Err(format!("the sound is longer than {longest_seconds} seconds. Shorten it."));
        }
        Ok(track)
    }

    fn decode(self) -> Result<Sound, String> {
        let Self { rate, channels, frames, mut packets, decoder } = self;
        let (mut decoder, length) = (decoder().map_err(unreadable)?, frames as usize * channels);
        let mut samples = Vec::with_capacity(length);
        while samples.len() < length
            && let Some(packet) = packets.next()
        {
            let block = decoder.decode(&packet).map_err(unreadable)?;
            let mut interleaved = SampleBuffer::<f32>::new(block.frames() as u64, *block.spec());
            interleaved.copy_interleaved_ref(block);
            let decoded = interleaved.samples().iter().take(length - samples.len());
            samples.extend(decoded.map(|&x| if x.is_nan() { 0.0 } else { x.clamp(-1.0, 1.0) }));
        }
        if samples.len() < 2 * channels || !samples.len().is_multiple_of(channels) {
            return Err(unreadable("it is empty"));
        }
        Ok(Sound { rate, channels, samples })
    }
}
