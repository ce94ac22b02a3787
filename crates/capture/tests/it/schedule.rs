use std::time::Duration;

use eddy_capture::{Schedule, Signal, Timing};
use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(4);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn timing(interval: u64, quiet: u64) -> Timing {
    Timing { interval: Duration::from_secs(interval), quiet: Duration::from_secs(quiet) }
}

/// A conversation whose first reply was captured at second 1000.
fn captured() -> Schedule {
    let mut schedule = Schedule::default();
    schedule.signal(Signal::Reply, at(1000), Timing::default());
    assert_eq!(schedule.due(at(1000)), Some(at(1000)));
    schedule.begin(at(1000));
    schedule.succeed();
    schedule
}

#[test]
fn when_each_signal_is_captured() {
    let due_after = |signal, second, timing| {
        let mut schedule = captured();
        schedule.signal(signal, at(second), timing);
        schedule.due(at(second))
    };
    let usual = Timing::default();
    assert_eq!(due_after(Signal::Reply, 1299, usual), Some(at(1899)));
    assert_eq!(due_after(Signal::Reply, 1300, usual), Some(at(1300)));
    assert_eq!(due_after(Signal::Prompt, 1300, usual), Some(at(1900)));
    assert_eq!(due_after(Signal::End, 1001, usual), Some(at(1001)));
    assert_eq!(due_after(Signal::Activity, 1300, usual), None);
    assert_eq!(due_after(Signal::Reply, 1000, timing(0, 600)), Some(at(1000)));
    assert_eq!(due_after(Signal::Reply, 1001, timing(300, 0)), None);
    assert_eq!(due_after(Signal::Reply, 1001, timing(u64::MAX, u64::MAX)), Some(Timestamp::MAX));
}

#[test]
fn activity_puts_the_finalizer_off() {
    let mut schedule = captured();
    schedule.signal(Signal::Reply, at(1010), Timing::default());
    schedule.signal(Signal::Activity, at(1500), Timing::default());
    assert_eq!(schedule.due(at(1700)), Some(at(2100)));
}

#[test]
fn a_clock_that_went_back_ends_every_wait() {
    let mut schedule = captured();
    schedule.signal(Signal::Reply, at(1010), Timing::default());
    assert_eq!(schedule.due(at(5)), Some(at(5)));

    let mut schedule = captured();
    schedule.signal(Signal::Reply, at(5), Timing::default());
    assert_eq!(schedule.due(at(5)), Some(at(5)));
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Signal(Signal),
    Wait(i64),
    /// The background process looks for work.
    Look,
    Succeed,
    Fail,
    /// The process is killed, and a new one takes over.
    Restart,
}

fn step() -> impl Strategy<Value = Step> {
    let signals = vec![Signal::Activity, Signal::Prompt, Signal::Reply, Signal::Reply, Signal::End];
    prop_oneof![
        6 => proptest::sample::select(signals).prop_map(Step::Signal),
        4 => (0..25_i64).prop_map(Step::Wait),
        5 => Just(Step::Look),
        4 => Just(Step::Succeed),
        1 => Just(Step::Fail),
        1 => Just(Step::Restart),
    ]
}

/// Drives a schedule and keeps its own books to judge it by.
#[derive(Default)]
struct World {
    schedule: Schedule,
    interval: i64,
    quiet: i64,
    now: i64,
    turns: u32,
    archived: u32,
    /// The turns that the running capture covers.
    running: Option<u32>,
    last_begin: Option<i64>,
    last_signal: i64,
    replied: bool,
    /// The next capture is outside the throttle: a session ended, or one is tried again.
    urgent: bool,
    unfinished: bool,
}

impl World {
    fn take(&mut self, step: Step) {
        match step {
            Step::Signal(signal) => {
                let timing = timing(self.interval.unsigned_abs(), self.quiet.unsigned_abs());
                self.schedule.signal(signal, at(self.now), timing);
                self.turns += u32::from(signal != Signal::Activity);
                self.replied |= signal == Signal::Reply && self.interval_passed();
                self.urgent |= signal == Signal::End;
                self.last_signal = self.now;
            }
            Step::Wait(seconds) => self.now += seconds,
            Step::Look if self.running.is_none() => self.look(),
            Step::Look => {}
            Step::Succeed => {
                if let Some(covered) = self.running.take() {
                    self.schedule.succeed();
                    (self.archived, self.unfinished) = (covered, false);
                }
            }
            Step::Fail => self.running = None,
            Step::Restart => {
                self.running = None;
                self.schedule.recover();
                self.urgent |= self.unfinished;
            }
        }
        assert_eq!(self.schedule.is_pending(), self.archived < self.turns);
    }

    fn interval_passed(&self) -> bool {
        self.last_begin.is_none_or(|began| self.now - began >= self.interval)
    }

    fn look(&mut self) {
        let is_due = self.schedule.due(at(self.now)) == Some(at(self.now));
        let quiet_ended = self.last_signal + self.quiet;
        let finalizes = self.archived < self.turns && self.now >= quiet_ended;
        if !is_due {
            assert!(!self.urgent && !self.replied, "a capture that was called for is late");
            let failed_since = self.unfinished && self.last_begin >= Some(quiet_ended);
            assert!(!finalizes || failed_since, "the finalizer is late");
            return;
        }
        assert!(self.archived < self.turns, "nothing changed");
        if !self.urgent && !finalizes {
            assert!(
                self.replied && self.interval_passed(),
                "two throttled captures in an interval"
            );
        }
        self.schedule.begin(at(self.now));
        (self.running, self.last_begin) = (Some(self.turns), Some(self.now));
        (self.urgent, self.replied, self.unfinished) = (false, false, true);
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn every_turn_is_captured_and_the_throttle_holds(
        interval in 0..40_i64,
        quiet in 1..40_i64,
        steps in proptest::collection::vec(step(), 0..80),
    ) {
        let mut world = World { interval, quiet, ..World::default() };
        let ending = [Step::Restart, Step::Wait(quiet), Step::Look, Step::Succeed];
        steps.into_iter().chain(ending).for_each(|step| world.take(step));
        prop_assert_eq!(world.archived, world.turns);
        prop_assert_eq!(world.schedule.due(at(world.now)), None);
    }
}
