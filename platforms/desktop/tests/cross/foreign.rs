//! The counter game, exported for another kind of machine and run in an emulator.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::device::{Device, checkout};
use crate::exports::output_of;
use crate::process::Process;

pub struct Foreign {
    pub device: Device,
    is_windows: bool,
}

impl Foreign {
    pub fn arm() -> Self {
        Self::export("linux", "aarch64-unknown-linux-gnu", "kumpu-player")
    }

    pub fn windows() -> Self {
        let foreign = Self::export("windows", "x86_64-pc-windows-gnu", "kumpu-player.exe");
        let out = foreign.device.beside("out");
        let compiler = || Command::new("x86_64-w64-mingw32-g++");
        // A runtime that is built on Windows needs none of these.
        for library in ["libstdc++-6.dll", "libgcc_s_seh-1.dll", "libwinpthread-1.dll"] {
            let path = output_of(compiler().arg(format!("-print-file-name={library}")));
            fs::copy(path.trim(), out.join(library)).unwrap();
        }
        let shim = checkout().join("platforms/desktop/tests/cross/bcryptprimitives.c");
        let arguments = ["-shared", "-o", "bcryptprimitives.dll", "-xc"];
        output_of(compiler().current_dir(out).args(arguments).arg(shim));
        foreign
    }

    fn export(platform: &str, target: &str, program: &str) -> Self {
        let built = env::var("KUMPU_CROSS_TARGET").expect("run this test with `./dev cross`");
        let runtime = fs::read(Path::new(&built).join(target).join("debug").join(program));
        let device = Device::with_counter();
        device.add_runtime(&format!("{platform}/{program}"), &runtime.unwrap());
        device.export(platform, &device.beside("out")).succeeds();
        Self { device, is_windows: platform == "windows" }
    }

    /// It has the data folder that is usual on its system, and ends when its input is closed.
    pub fn run(&self, arguments: &str) -> Process {
        let mut command;
        if self.is_windows {
            command = self.wine("wine");
            command.arg("Counter.exe");
        } else {
            command = Command::new("qemu-aarch64");
            command.args(["-L", "/usr/aarch64-linux-gnu", "counter"]);
        }
        command.current_dir(self.device.beside("out")).args(arguments.split_whitespace());
        command.args(["--headless", "--bind", "127.0.0.1", "--end-with-stdin"]);
        Process::spawn(command.env("HOME", self.device.data()).env_remove("XDG_DATA_HOME"))
    }

    fn wine(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("WINEPREFIX", self.device.beside("wine")).env("WINEDEBUG", "-all");
        // Or else it would offer to download .NET and a browser.
        command.env("WINEDLLOVERRIDES", "mscoree,mshtml=");
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }
}

impl Drop for Foreign {
    /// Each prefix has a server of its own, which outlives its programs.
    fn drop(&mut self) {
        if self.is_windows {
            let _ = self.wine("wineserver").arg("--kill").status();
        }
    }
}
