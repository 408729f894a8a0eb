//! `kumpu export`, and what it makes.
#![cfg(target_os = "linux")]

mod android;
mod desktop;
#[allow(dead_code)]
#[path = "../command/device.rs"]
mod device;
#[allow(dead_code)]
#[path = "../support/display.rs"]
mod display;
#[path = "../support/exports.rs"]
mod exports;
#[allow(dead_code)]
#[path = "../support/process.rs"]
mod process;

use image::{Rgba, RgbaImage};

use device::Device;

const KUMPU: &str = env!("CARGO_BIN_EXE_kumpu");

const RED: Rgba<u8> = Rgba([255, 0, 0, 255]);

impl Device {
    fn rename_game(&self, name: &str) {
        self.write("game.toml", format!("name = '''{name}'''"));
    }

    /// A red one, twice as wide as it is high.
    fn add_icon(&self) {
        self.write("assets/icon.png", "");
        RgbaImage::from_pixel(64, 32, RED).save(self.folder().join("assets/icon.png")).unwrap();
    }
}

#[track_caller]
fn assert_is_the_icon(png: &[u8], side: u32) {
    let icon = image::load_from_memory(png).unwrap().into_rgba8();
    assert_eq!(icon.dimensions(), (side, side));
    assert_eq!(icon[(side / 2, side / 2)], RED);
    assert_eq!(icon[(side / 2, 0)][3], 0, "it was stretched, not padded");
}
