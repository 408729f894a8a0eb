//! Sounds come through our own decoder, which stops at a limit. Fyrox would decode all that a
//! small file unpacks to.

use std::path::PathBuf;
use std::sync::Arc;

use fyrox::asset::loader::{BoxedLoaderFuture, LoaderPayload, ResourceLoader};
use fyrox::asset::{io::ResourceIo, state::LoadError};
use fyrox::core::{TypeUuidProvider, Uuid};
use fyrox::scene::sound::{DataSource, SoundBuffer};
use kumpu_vet::{Sound, limits::SOUND_SECONDS};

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
            let sound = decode_sound(bytes.into(), SOUND_SECONDS);
            sound.map(LoaderPayload::new).map_err(LoadError::new)
        })
    }
}

/// Decodes WAV or Ogg Vorbis.
pub fn decode_sound(bytes: Arc<[u8]>, longest_seconds: u32) -> Result<SoundBuffer, String> {
    let Sound { rate, channels, samples } = Sound::decode(&bytes, longest_seconds)?;
    let source = DataSource::Raw { sample_rate: rate as usize, channel_count: channels, samples };
    Ok(SoundBuffer::raw_generic(source).expect("each frame has a sample for each channel"))
}
