//! Runs another program up to a deadline, and leaves no process behind.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{self as wrap, ChildWrapper, CommandWrap};

pub struct Limits {
    pub deadline: Instant,
    /// Of each stream.
    pub printed_bytes: u64,
    /// Only Linux can hold another process to this.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub memory_bytes: Option<u64>,
}

pub struct Printed {
    pub status: ExitStatus,
    pub output: String,
    pub errors: String,
}

/// Nothing if it ran too long or printed too much. The streams are nameless files: no pipe can
/// fill, or be held open by a stray process.
pub fn run(mut command: Command, limits: &Limits) -> io::Result<Option<Printed>> {
    let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let mut group = Group::start(command)?;
    #[cfg(target_os = "linux")]
    if let Some(bytes) = limits.memory_bytes {
        group.limit_memory(bytes);
    }
    let status = loop {
        if let Some(status) = group.0.inner_mut().try_wait()? {
            break status;
        }
        let printed_bytes = output.metadata()?.len().max(errors.metadata()?.len());
        if Instant::now() > limits.deadline || printed_bytes > limits.printed_bytes {
            return Ok(None);
        }
        thread::sleep(Duration::from_millis(10));
    };
    drop(group);
    let read = |mut file: File| -> io::Result<String> {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.take(limits.printed_bytes).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    Ok(Some(Printed { status, output: read(output)?, errors: read(errors)? }))
}

/// A process and all that it starts. They are ended and reaped when it is dropped.
struct Group(Box<dyn ChildWrapper>);

impl Group {
    fn start(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(wrap::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(wrap::CreationFlags(crate::worker::NO_WINDOW)).wrap(wrap::JobObject);
        #[cfg(target_os = "linux")]
        {
            // Its orphans come to us, since a container's first process may reap none.
            let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
            command.wrap(wrap::PropagateThreadDeath::default());
        }
        command.spawn().map(Self)
    }

    /// Past it the process aborts, and must leave no core file. It may have ended already.
    #[cfg(target_os = "linux")]
    fn limit_memory(&self, bytes: u64) {
        use rustix::process::{Pid, Resource, Rlimit, prlimit};
        let Some(process) = Pid::from_raw(self.0.id() as i32) else { return };
        for (resource, most) in [(Resource::Core, Some(0)), (Resource::Data, Some(bytes))] {
            let _ = prlimit(Some(process), resource, Rlimit { current: most, maximum: most });
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.0.start_kill();
        let _ = self.0.wait();
    }
}
