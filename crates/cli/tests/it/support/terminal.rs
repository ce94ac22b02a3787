//! A shell script in a real pseudo-terminal, and the screen that a user would see.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::Child;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use pty_process::Size;
use pty_process::blocking::{Command, Pty};

use super::Home;

/// A test fails, and does not hang, when nothing is printed for this long.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Terminal {
    pty: Arc<Pty>,
    shell: Child,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    /// Every byte that was printed.
    pub printed: Vec<u8>,
}

impl Terminal {
    /// Runs `script` at 80 by 24 in the home folder, with `eddy` and the home's `bin` on the path.
    pub fn run(home: &Home, script: &str) -> Self {
        let pty = Arc::new(Pty::new().unwrap());
        pty.resize(Size::new(24, 80)).unwrap();
        let program = camino::Utf8Path::new(env!("CARGO_BIN_EXE_eddy"));
        let path = format!("{}/bin:{}:/usr/bin:/bin", home.path, program.parent().unwrap());
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", script]).current_dir(&home.path).env_clear();
        shell.envs([
            ("HOME", home.path.as_str()),
            ("PATH", &path),
            ("TERM", "xterm"),
            ("TZ", "UTC"),
        ]);
        let shell = shell.spawn(&pty.pts().unwrap()).unwrap();

        let ((sender, output), reader) = (mpsc::channel(), Arc::clone(&pty));
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = (&*reader).read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        let parser = vt100::Parser::new(nonzero(24), nonzero(80), 0);
        Self { pty, shell, output, parser, printed: Vec::new() }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.parser.set_size(nonzero(rows), nonzero(columns));
        self.pty.resize(Size::new(rows, columns)).unwrap();
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        while !self.screen().contents().contains(text) {
            let Ok(bytes) = self.output.recv_timeout(SILENCE_TIMEOUT) else {
                panic!("no `{text}` in\n{}", self.screen().contents());
            };
            self.parser.process(&bytes);
            self.printed.extend(bytes);
        }
        self
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.shell.kill();
        let _ = self.shell.wait();
    }
}

fn nonzero(number: u16) -> NonZeroU16 {
    NonZeroU16::new(number).unwrap()
}
