//! Runs a command on a real terminal, and types into it.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, tcgetattr};

pub struct Terminal {
    screen: File,
    child: Child,
    printed: Vec<u8>,
}

impl Terminal {
    pub fn start(command: &mut Command) -> Self {
        let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&screen, rustix::io::FdFlags::CLOEXEC).unwrap();
        grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
        let name = ptsname(&screen, []).unwrap().into_string().unwrap();
        let side = || File::options().read(true).write(true).open(&name).unwrap();
        let child = command
            .env("TERM", "xterm")
            .stdin(side())
            .stdout(side())
            .stderr(side())
            .spawn()
            .unwrap();
        // Ours must be closed, or the screen never ends.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        Self { screen: screen.into(), child, printed: Vec::new() }
    }

    /// Types `keys` once `prompt` has been printed anew.
    pub fn answer(&mut self, prompt: &str, keys: &str) {
        let start = self.printed.len();
        while !self.printed[start..].ends_with(prompt.as_bytes()) {
            let mut byte = [0];
            let is_open = self.screen.read(&mut byte).is_ok_and(|count| count == 1);
            assert!(is_open, "{prompt:?} never came:\n{}", String::from_utf8_lossy(&self.printed));
            self.printed.extend(byte);
        }
        // A single key is only taken once the program has left line mode.
        let since = Instant::now();
        while tcgetattr(&self.screen).unwrap().local_modes.contains(LocalModes::ICANON)
            && since.elapsed() < Duration::from_secs(1)
        {
            thread::sleep(Duration::from_millis(1));
        }
        self.screen.write_all(keys.as_bytes()).unwrap();
    }

    /// All that was printed. The command must succeed.
    pub fn finish(mut self) -> String {
        // Linux ends a terminal with an error.
        let _ = self.screen.read_to_end(&mut self.printed);
        let printed = String::from_utf8_lossy(&self.printed).into_owned();
        assert!(self.child.wait().unwrap().success(), "{printed}");
        printed
    }
}
