use kumpu_pack::Problem;
use kumpu_vet::Sound;

use crate::{assert_limit, assert_refused};

const OGG: &[u8] = include_bytes!("../../../../assets/sounds/poke.ogg");

fn find(bytes: &[u8], part: &[u8]) -> Vec<usize> {
    (0..bytes.len()).filter(|&at| bytes[at..].starts_with(part)).collect()
}

/// It says that it lasts this long.
pub fn ogg_of(seconds: u64) -> Vec<u8> {
    let (mut bytes, rate) = (OGG.to_vec(), Sound::decode(OGG, 1).unwrap().rate);
    let last_page = find(OGG, b"OggS").pop().unwrap();
    bytes[last_page + 6..][..8].copy_from_slice(&(seconds * u64::from(rate)).to_le_bytes());
    bytes
}

/// Mono, with eight bits to a sample.
fn wav(rate: u32, between: &[u8], samples: &[u8]) -> Vec<u8> {
    let format = [&[1, 0, 1, 0][..], &rate.to_le_bytes(), &rate.to_le_bytes(), &[1, 0, 8, 0]];
    let data = [&b"data\xff\xff\xff\xff"[..], samples].concat();
    [&b"RIFF\xff\xff\xff\xffWAVEfmt \x10\0\0\0"[..], &format.concat(), between, &data].concat()
}

fn check(bytes: &[u8]) -> Result<(), Problem> {
    Sound::decode(bytes, 10).map(drop).map_err(|why| Problem::new("", why))
}

#[test]
fn a_sound_lasts_only_so_long_at_only_so_high_a_rate() {
    assert_limit(10, "longer than 10 seconds", |seconds| check(&ogg_of(seconds)));
    assert_limit(40_000, "longer than 10", |count| check(&wav(4000, b"", &vec![0; count as _])));
    assert_limit(96_000, "4 to 96 kHz", |rate| check(&wav(rate as u32, b"", &[0; 9])));
    assert_refused(check(b"fLaC"), "WAV or Ogg Vorbis");
    // This one panics the reader.
    assert_refused(check(&wav(0, b"", &[0; 9])), "it is damaged");
}

#[test]
fn tags_are_not_read_whatever_length_they_claim() {
    let tags = b"LIST\x0d\0\0\0INFOINAM\xf0\xff\xff\xff!\0";
    assert_eq!(Sound::decode(&wav(8000, tags, &[0, 128, 192]), 1).unwrap().samples, [-1., 0., 0.5]);

    let mut ogg = OGG.to_vec();
    let tags = find(OGG, b"\x03vorbis")[0] + 7;
    ogg[tags..][..12].copy_from_slice(b"\0\0\0\0\x01\0\0\0\xf0\xff\xff\xff");
    assert_eq!(Sound::decode(&ogg, 1).unwrap().samples, Sound::decode(OGG, 1).unwrap().samples);
}

#[test]
fn a_codebook_of_terabytes_is_refused() {
    let mut ogg = OGG.to_vec();
    let codebook = find(OGG, b"BCV")[0] + 3;
    ogg[codebook..][..5].fill(255);
    assert_refused(check(&ogg), "codebooks are too large");
}
