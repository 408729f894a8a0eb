//! Ogg Vorbis: pages of packets, the first three of which are headers.

use symphonia::core::codecs::{CODEC_TYPE_VORBIS, CodecParameters, Decoder};
use symphonia::core::errors::Error;
use symphonia::core::formats::Packet;
use symphonia::core::io::{BitReaderRtl, ReadBitsRtl};
use symphonia::default::codecs::VorbisDecoder;

use super::Track;

/// Values in all the codebooks of a file. The reference encoder makes a few hundred thousand.
const MAX_CODEBOOK_VALUES: u64 = 4_000_000;
const SIGNATURE: usize = b"\x05vorbis".len();

struct Page<'a> {
    /// How many frames there are up to the last packet that ends here, or -1.
    frames: i64,
    stream: &'a [u8],
    /// The lengths of its segments. One that is shorter than 255 ends a packet.
    lengths: &'a [u8],
    body: &'a [u8],
}

pub(super) fn open(bytes: &[u8]) -> Result<Track<'_>, Error> {
    let mut packets = packets(bytes);
    let (Some(format), Some(_tags), Some(setup)) = (packets.next(), packets.next(), packets.next())
    else {
        return Err(Error::DecodeError("it ends too early"));
    };
    // The decoder takes the setup to begin right after these 30 bytes.
    let (Some(b"\x01vorbis"), 30) = (format.first_chunk(), format.len()) else {
        return Err(Error::Unsupported("it is not Vorbis"));
    };
    Ok(Track {
        channels: format[11].into(),
        rate: u32::from_le_bytes([format[12], format[13], format[14], format[15]]),
        frames: pages(bytes).filter_map(|page| page.frames.try_into().ok()).last().unwrap_or(0),
        packets: Box::new(
            packets.map(|packet| Packet::new_from_boxed_slice(0, 0, 0, packet.into())),
        ),
        decoder: Box::new(move || {
            check_codebooks(setup.get(SIGNATURE..).unwrap_or_default())?;
            let mut parameters = CodecParameters::new();
            parameters
                .for_codec(CODEC_TYPE_VORBIS)
                .with_extra_data([format, setup].concat().into());
            Ok(Box::new(VorbisDecoder::try_new(&parameters, &Default::default())?))
        }),
    })
}

/// Those of the file's first stream.
fn pages(mut rest: &[u8]) -> impl Iterator<Item = Page<'_>> {
    let first = rest.get(14..18);
    let all = std::iter::from_fn(move || {
        let (head, after) =
            rest.split_first_chunk::<27>().filter(|(h, _)| h.starts_with(b"OggS"))?;
        let (lengths, after) = after.split_at_checked(head[26].into())?;
        let (body, after) =
            after.split_at_checked(lengths.iter().map(|&n| usize::from(n)).sum())?;
        rest = after;
        let frames = i64::from_le_bytes(*head[6..].first_chunk()?);
        Some(Page { frames, stream: &head[14..18], lengths, body })
    });
    all.filter(move |page| Some(page.stream) == first)
}

fn packets(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let mut segments = pages(bytes).flat_map(|Page { lengths, mut body, .. }| {
        lengths.iter().filter_map(move |&length| body.split_off(..usize::from(length)))
    });
    std::iter::from_fn(move || {
        let mut packet = Vec::new();
        loop {
            let segment = segments.next()?;
            packet.extend_from_slice(segment);
            if segment.len() < 255 {
                return Some(packet);
            }
        }
    })
}

/// Steps through the codebooks as section 3.2.1 of the Vorbis I specification lays them out. One of
/// twenty bytes can stand for a table of terabytes.
fn check_codebooks(setup: &[u8]) -> Result<(), Error> {
    let mut bits = BitReaderRtl::new(setup);
    let mut read = |count: u32| bits.read_bits_leq32(count).map(u64::from);
    let mut values = 0;
    for _ in 0..=read(8)? {
        let (_mark, dimensions, entries) = (read(24)?, read(16)?, read(24)?);
        values += entries * dimensions.max(1);
        if values > MAX_CODEBOOK_VALUES || dimensions == 0 {
            return Err(Error::LimitError("its codebooks are too large"));
        }
        if read(1)? == 1 {
            let (_first_length, mut left) = (read(5)?, entries);
            while left > 0 {
                let taken = left.checked_sub(read(left.ilog2() + 1)?);
                left = taken.ok_or(Error::DecodeError("a codebook is damaged"))?;
            }
        } else {
            let is_sparse = read(1)? == 1;
            for _ in 0..entries {
                if !is_sparse || read(1)? == 1 {
                    read(5)?;
                }
            }
        }
        let stored = match read(4)? {
            0 => continue,
            1 => {
                let fits = |n: &u64| n.checked_pow(dimensions as u32).is_some_and(|n| n <= entries);
                (1..).take_while(fits).count() as u64
            }
            _ => entries * dimensions,
        };
        let (_least, _step, width, _is_sequence) = (read(32)?, read(32)?, read(4)? + 1, read(1)?);
        (0..stored).try_for_each(|_| read(width as u32).map(drop))?;
    }
    Ok(())
}
