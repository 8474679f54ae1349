//! Files and folders that only their owner can read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::Path;

/// Creates `folder` with mode 0700, and any missing parents.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Options that create a file with mode 0600.
pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).write(true);
    options
}

/// Takes other people's access to `folder` away, for a folder that someone else made for us.
pub(super) fn make_private(folder: &Path) -> io::Result<()> {
    create_private_folder(folder)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        // A folder that holds more than what precedes a store, such as a home folder, keeps its
        // mode.
        if folder
            .read_dir()?
            .flatten()
            .all(|entry| entry.file_name() == "state" || entry.file_name() == "config.toml")
        {
            let mode = folder.metadata()?.permissions().mode();
            std::fs::set_permissions(folder, PermissionsExt::from_mode(mode & 0o700))?;
        }
    }
    Ok(())
}

/// Write-ahead logging needs shared memory, which hosts that share a folder do not have.
#[cfg(target_os = "linux")]
pub(super) fn is_on_network(path: &Path) -> bool {
    // NFS, SMB, CIFS, SMB2, 9P, AFS, Ceph, Lustre and FUSE (sshfs), from statfs(2).
    const NETWORK: [u32; 9] = [
        0x6969,
        0x517b,
        0xff53_4d42,
        0xfe53_4d42,
        0x0102_1997,
        0x5346_414f,
        0x00c3_6400,
        0x0bd0_0bd0,
        0x6573_5546,
    ];
    rustix::fs::statfs(path).is_ok_and(|system| NETWORK.contains(&(system.f_type as u32)))
}

#[cfg(target_os = "macos")]
pub(super) fn is_on_network(path: &Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(path).is_ok_and(|system| system.f_flags & MNT_LOCAL == 0)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(super) fn is_on_network(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| path.to_string_lossy().starts_with(r"\\?\UNC\"))
}
