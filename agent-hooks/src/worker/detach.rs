//! Starts the worker so that no agent waits for it, and it outlives the hook.

use std::process::{Command, Stdio};
use std::{env, io, thread};

use crate::home::Home;

#[cfg(windows)]
pub const NO_WINDOW: u32 = 0x0800_0000;

pub fn start(home: &Home) -> io::Result<()> {
    let mut command = Command::new(env::current_exe()?);
    command.arg("--home").arg(home.folder()).args(["worker", "--background"]);
    // An agent waits for whoever holds a hook's streams, and a folder in use may not be removable.
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.current_dir(home.folder());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const OWN_GROUP: u32 = 0x200;
        const LOW_PRIORITY: u32 = 0x4000;
        let flags = NO_WINDOW | OWN_GROUP | LOW_PRIORITY;
        std::os::windows::process::CommandExt::creation_flags(&mut command, flags);
    }
    let mut worker = command.spawn()?;
    // An MCP server outlives many workers, and each would stay in the process table.
    let _ = thread::Builder::new().stack_size(64 << 10).spawn(move || worker.wait());
    Ok(())
}

/// On Windows it was set at the start.
pub fn lower_priority() {
    #[cfg(unix)]
    let _ = rustix::process::nice(10);
}
