//! WAV: a list of chunks, of which two matter.

use std::io::Cursor;

use symphonia::core::codecs::Decoder;
use symphonia::core::errors::Error;
use symphonia::core::{formats::FormatReader, io::MediaSourceStream};
use symphonia::default::{codecs::PcmDecoder, formats::WavReader};

use super::Track;

pub(super) fn open(bytes: &[u8]) -> Result<Track<'static>, Error> {
    let wrap = |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
    let chunk = |name: &[u8; 4]| {
        let found = chunks(bytes).find(|(found, _)| *found == name);
        found.map(|(_, body)| wrap(name, body)).ok_or(Error::DecodeError("a part is missing"))
    };
    let bare = wrap(b"RIFF", &[&b"WAVE"[..], &chunk(b"fmt ")?, &chunk(b"data")?].concat());
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bare)), Default::default());
    let mut reader = WavReader::try_new(stream, &Default::default())?;
    let format = reader.tracks()[0].codec_params.clone();
    Ok(Track {
        rate: format.sample_rate.unwrap_or(0),
        channels: format.channels.map_or(0, |channels| channels.count()),
        frames: format.n_frames.unwrap_or(0),
        packets: Box::new(std::iter::from_fn(move || reader.next_packet().ok())),
        decoder: Box::new(move || Ok(Box::new(PcmDecoder::try_new(&format, &Default::default())?))),
    })
}

/// A program that wrote to a pipe leaves the last length too long.
fn chunks(bytes: &[u8]) -> impl Iterator<Item = (&[u8; 4], &[u8])> {
    let mut rest = bytes.get(12..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (name, after) = rest.split_first_chunk()?;
        let (length, after) = after.split_first_chunk()?;
        let (body, after) = after.split_at(after.len().min(u32::from_le_bytes(*length) as usize));
        rest = after.get(body.len() % 2..).unwrap_or_default();
        Some((name, body))
    })
}
