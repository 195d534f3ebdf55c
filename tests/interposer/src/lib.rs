//! A library for `LD_PRELOAD` that traces a program's calls that change files, and breaks one.
//!
//! With it the tests crash the real binary at exact points, and the product needs no hooks.

#![allow(unsafe_code, reason = "it stands in for functions of the C library")]

mod calls;
mod protocol;

use std::{
    cell::Cell,
    env,
    fs::File,
    io::Write,
    sync::{LazyLock, Mutex},
    thread,
    time::Duration,
};

use protocol::{Call, Effect, Fault, Kind, ORDERS, Orders};

struct State {
    trace: File,
    fault: Option<Fault>,
    counted: usize,
}

/// Held across each call, so that the trace has the order in which the calls took effect.
static STATE: LazyLock<Mutex<State>> = LazyLock::new(|| {
    let orders: Orders = serde_json::from_str(&env::var(ORDERS).unwrap()).unwrap();
    let trace = File::options().append(true).open(orders.trace).unwrap();
    Mutex::new(State { trace, fault: orders.fault, counted: 0 })
});

thread_local! {
    /// Whether this thread is in this library, whose own calls come back to it.
    static INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Makes a call under watch, if `describe` finds it of interest. `real` makes it, and is told how
/// many bytes to leave out if it is a write.
fn interpose(describe: impl FnOnce() -> Option<Call>, real: impl FnOnce(usize) -> isize) -> isize {
    if INSIDE.replace(true) {
        return real(0);
    }
    let result = match describe() {
        Some(call) => STATE.lock().unwrap().make(call, real),
        None => real(0),
    };
    INSIDE.set(false);
    result
}

impl State {
    fn make(&mut self, mut call: Call, real: impl FnOnce(usize) -> isize) -> isize {
        let effect = self.effect(call.kind);
        if let Some(effect) = effect {
            self.record(&Call { struck: true, ..call.clone() });
            match effect {
                Effect::Kill => return calls::raise(libc::SIGKILL),
                Effect::Tear => {
                    real(call.bytes.len().div_ceil(2));
                    return calls::raise(libc::SIGKILL);
                }
                Effect::Fail(errno) | Effect::FailFrom(errno) => return calls::fail(errno),
                Effect::Signal(signal, millis) => {
                    calls::raise(signal);
                    thread::sleep(Duration::from_millis(millis));
                }
            }
        }
        // Only a power cut could show that a sync is skipped, and those are worked out from traces.
        let result = if call.kind == Kind::Sync { 0 } else { real(0) };
        let errno = std::io::Error::last_os_error().raw_os_error().unwrap();
        call.done = result >= 0;
        self.record(&call);
        if call.done { result } else { calls::fail(errno) }
    }

    /// Counts a call, and says what is to happen to it.
    fn effect(&mut self, kind: Kind) -> Option<Effect> {
        let fault = self.fault.as_ref().filter(|fault| fault.among.contains(&kind))?;
        let nth = self.counted;
        self.counted += 1;
        let lasting = matches!(fault.effect, Effect::FailFrom(_));
        (nth == fault.nth || lasting && nth > fault.nth).then_some(fault.effect)
    }

    fn record(&mut self, call: &Call) {
        let line = serde_json::to_string(call).unwrap() + "\n";
        self.trace.write_all(line.as_bytes()).unwrap();
    }
}
