//! `eddy mcp`.

use anyhow::Result;
use eddy_mcp::Server;

use crate::context::Context;

pub fn run(context: &Context) -> Result<()> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    return_freed_memory();
    context.eddy.resume_captures();
    Ok(Server::new(context.eddy.clone()).serve()?)
}

/// glibc raises its thresholds after the first large buffer, and then keeps what each thread of a
/// catch-up has freed for as long as the server idles. Setting one turns that off.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "declares a function of the C library")]
fn return_freed_memory() {
    use std::ffi::c_int;

    const M_MMAP_THRESHOLD: c_int = -3;
    // SAFETY: this is glibc's signature, and it checks both values itself.
    unsafe extern "C" {
        safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
}
