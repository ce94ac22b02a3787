//! `std::process::Command` hands a child every inheritable handle, the editor's pipes among them,
//! and stable Rust cannot turn that off.
#![expect(unsafe_code, reason = "calls CreateProcessW without inheriting handles")]

use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::path::Path;
use std::{io, ptr};

use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CreateProcessW,
    PROCESS_INFORMATION, STARTF_USESTDHANDLES, STARTUPINFOW,
};

pub(super) fn spawn(program: &Path, command: &str) -> io::Result<()> {
    let flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP;
    // A job object may end its members with the hook, and may forbid leaving it.
    create(program, command, flags | CREATE_BREAKAWAY_FROM_JOB)
        .or_else(|_| create(program, command, flags))
}

fn create(program: &Path, command: &str, flags: u32) -> io::Result<()> {
    // A path cannot hold a quotation mark, so it needs no escaping.
    let line =
        OsString::from_iter(["\"".as_ref(), program.as_os_str(), "\" ".as_ref(), command.as_ref()]);
    let (program, mut line) = (wide(program.as_ref()), wide(&line));
    // The flag names null as its standard handles. Without it, they may be copied from this process.
    let (cb, flag) = (size_of::<STARTUPINFOW>() as u32, STARTF_USESTDHANDLES);
    let startup = STARTUPINFOW { cb, dwFlags: flag, ..Default::default() };
    let mut child = PROCESS_INFORMATION::default();
    // SAFETY: the strings end in NUL and outlive the call, the command line is writable, and the
    // null pointers stand for arguments that are optional.
    let created = unsafe {
        CreateProcessW(
            program.as_ptr(),
            line.as_mut_ptr(),
            ptr::null(),
            ptr::null(),
            false.into(),
            flags,
            ptr::null(),
            ptr::null(),
            &startup,
            &mut child,
        )
    };
    if created == 0 {
        return Err(io::Error::last_os_error());
    }
    for handle in [child.hProcess, child.hThread] {
        // SAFETY: the call succeeded, so both handles are open and ours to close.
        drop(unsafe { OwnedHandle::from_raw_handle(handle) });
    }
    Ok(())
}

fn wide(text: &OsStr) -> Vec<u16> {
    text.encode_wide().chain([0]).collect()
}
