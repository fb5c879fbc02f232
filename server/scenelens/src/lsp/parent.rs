//! Notices the death of the editor, whose other children may keep our stdin open.

/// Calls `on_exit` when the process ends. One that we cannot see at the start, as from a container, is not watched.
#[cfg(unix)]
pub fn watch(process: u32, on_exit: impl FnOnce() + Send + 'static) {
    use rustix::io::Errno;
    use rustix::process::{Pid, test_kill_process};

    let is_alive = |pid| test_kill_process(pid) != Err(Errno::SRCH);
    let Some(pid) = i32::try_from(process).ok().and_then(Pid::from_raw).filter(|pid| is_alive(*pid)) else { return };
    super::spawn_thread("parent", move || {
        if wait_for(pid).is_err() {
            while is_alive(pid) {
                std::thread::sleep(std::time::Duration::from_millis(500));
            }
        }
        on_exit();
    });
}

#[cfg(not(unix))]
pub fn watch(_process: u32, _on_exit: impl FnOnce() + Send + 'static) {}

/// Sleeps until the process ends, with no polling.
#[cfg(target_os = "linux")]
fn wait_for(pid: rustix::process::Pid) -> rustix::io::Result<usize> {
    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::process::{PidfdFlags, pidfd_open};

    let process = pidfd_open(pid, PidfdFlags::empty())?;
    rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&process, PollFlags::IN)], None))
}

#[cfg(all(unix, not(target_os = "linux")))]
fn wait_for(_pid: rustix::process::Pid) -> rustix::io::Result<usize> {
    Err(rustix::io::Errno::NOSYS)
}
