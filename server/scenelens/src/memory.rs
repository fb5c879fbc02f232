//! The allocator.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Gives freed pages back to the system. The allocator does so only while it is in use, which an idle server's is not.
#[expect(unsafe_code, reason = "the allocator has no safe binding for this")]
pub fn release_unused() {
    // SAFETY: it takes no pointer, and may be called from any thread at any time.
    unsafe { libmimalloc_sys::mi_collect(true) }
}
