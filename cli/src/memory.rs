//! Keeps freed memory for the next chunk.
//!
//! glibc gives large blocks back to the system at once, until it has seen larger ones. Each chunk
//! then pays for fresh pages, which can be a quarter of a run's time.
#![allow(unsafe_code)]

/// Starts the allocator at the limits that it would otherwise grow to.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) fn keep_freed_blocks() {
    const LARGEST_KEPT: i32 = 32 << 20;
    // SAFETY: any value is allowed, and the allocator's lock guards the change.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_KEPT);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * LARGEST_KEPT);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(crate) fn keep_freed_blocks() {}
