//! The restarts, the lengths of the stalls and the keys after them were measured in The Outer
//! Worlds 2, Gylt and Silent Hill 2. The held numbers, other than 1124, follow from those.

use super::*;
use crate::FrameHandOver;
use proptest::prelude::*;
use std::ops::RangeInclusive;

const PERIOD: Duration = Duration::from_millis(14);

struct Host {
    keys: FrameKeys,
    now: Instant,
}

impl Host {
    fn new() -> Self {
        Self { keys: FrameKeys::default(), now: Instant::now() }
    }

    fn frame(&mut self, number: u64) -> u64 {
        self.now += PERIOD;
        self.keys.publish(number, self.now).0
    }

    /// Gives the key of the first frame.
    fn play(&mut self, numbers: RangeInclusive<u64>) -> u64 {
        numbers.map(|number| self.frame(number)).collect::<Vec<_>>()[0]
    }

    /// Holds `number` until the stall is noticed, and for `frames` frames from then on.
    fn stall(&mut self, number: u64, frames: u64) {
        while !self.keys.is_stalled(self.now + PERIOD) {
            self.frame(number);
        }
        (0..frames).for_each(|_| _ = self.frame(number));
    }
}

#[test]
fn a_well_behaved_host_keeps_its_numbers_through_gaps_and_hitches() {
    let mut host = Host::new();
    for number in [7, 8, 9, 12, 500] {
        assert_eq!(host.frame(number), number);
        host.now += Duration::from_secs(1);
    }
}

#[test]
fn a_restart_goes_on_one_above_the_highest_key() {
    for highest in [19161, 4349] {
        let mut host = Host::new();
        host.play(highest - 5..=highest);
        assert_eq!(host.play(1..=3), highest + 1);
        assert_eq!(host.frame(4), highest + 4);
    }
}

#[test]
fn restarts_add_up() {
    let mut host = Host::new();
    host.play(6400..=6437);
    assert_eq!([host.play(1..=110), host.play(1..=2)], [6438, 6548]);
}

#[test]
fn stalls_add_up_and_each_resumes_one_above_the_highest_key() {
    let with_one_eye_source = [(1124, 106, 1231), (1695, 75, 1877)];
    let three_menus = [(21445, 73, 21519), (21557, 113, 21744), (21659, 62, 21908)];
    for stalls in [&with_one_eye_source[..], &three_menus] {
        let (mut host, mut next) = (Host::new(), 1000);
        for &(held, frames, resumed_key) in stalls {
            host.play(next..=held);
            host.stall(held, frames);
            assert_eq!(host.frame(held + 1), resumed_key);
            assert!(!host.keys.is_stalled(host.now));
            next = held + 2;
        }
    }
}

#[test]
fn a_host_that_publishes_whole_frames_gets_a_new_key_from_the_first_frozen_one() {
    let (keys, now) = (FrameKeys::default(), Instant::now());
    let frozen = (0..=106).map(|_| keys.publish_frame(1124, now).0);
    assert!(frozen.eq(1124..=1230));
    assert_eq!(keys.publish_frame(1125, now), FrameKey(1231));
}

#[test]
fn repeats_and_alternation_within_a_frame_neither_shift_the_key_nor_count_as_a_stall() {
    let mut host = Host::new();
    for number in 100..200 {
        let keys = [number, number, number - 1, number].map(|number| host.frame(number));
        assert_eq!(keys, [number; 4]);
        assert!(!host.keys.is_stalled(host.now));
    }
}

#[test]
fn a_stall_is_noticed_while_the_numbers_alternate() {
    let mut host = Host::new();
    let keys: Vec<_> = [50, 49].repeat(20).into_iter().map(|number| host.frame(number)).collect();
    assert!(host.keys.is_stalled(host.now));
    assert!(keys[20..].is_sorted_by(|earlier, later| earlier < later));
}

#[test]
fn a_drop_of_64_is_a_restart_and_one_of_63_is_not() {
    for (number, key) in [(1000 - 63, 1000), (1000 - 64, 1001)] {
        let mut host = Host::new();
        host.frame(1000);
        assert_eq!(host.frame(number), key);
    }
}

#[test]
fn the_clock_alone_makes_a_silent_host_stalled() {
    let mut host = Host::new();
    assert!(!host.keys.is_stalled(host.now + Duration::from_secs(9)), "it has not started");
    host.frame(1);
    assert!(!host.keys.is_stalled(host.now + Duration::from_millis(249)));
    assert!(host.keys.is_stalled(host.now + Duration::from_millis(250)));
}

#[test]
fn a_claim_gives_up_skipped_frames_and_knows_no_number_that_was_not_published() {
    let mut host = Host::new();
    host.play(1..=3);
    let claims = [9, 2, 1, 3, 3].map(|number| host.keys.claim(number).map(|key| key.0));
    assert_eq!(claims, [None, Some(2), None, Some(3), None]);
}

#[test]
fn under_a_frozen_number_claims_stay_in_step_after_an_overflow() {
    let (keys, now) = (FrameKeys::default(), Instant::now());
    let published: Vec<_> =
        (0..FrameKeys::MAX_UNCLAIMED + 3).map(|_| keys.publish_frame(5, now)).collect();
    for (place, key) in published.into_iter().enumerate() {
        assert_eq!(keys.claim(5), (place >= 3).then_some(key));
    }
}

proptest! {
    #[test]
    fn keys_never_go_back_and_a_lagging_thread_gets_its_own_frame(
        steps in prop::collection::vec((prop_oneof![4 => -2i64..=2, 1 => -300i64..300], 0u64..150, any::<bool>()), 1..200),
        lag in 0usize..4,
    ) {
        let (keys, frames) = (FrameKeys::default(), FrameHandOver::default());
        let (mut number, mut now, mut latest) = (1000u64, Instant::now(), None);
        let mut in_flight = VecDeque::new();
        for (frame, (step, millis, is_whole_frame)) in steps.into_iter().enumerate() {
            number = number.saturating_add_signed(step);
            now += Duration::from_millis(millis);
            let publish = if is_whole_frame { FrameKeys::publish_frame } else { FrameKeys::publish };
            let key = publish(&keys, number, now);
            let is_new = Some(key) > latest;
            prop_assert!(is_new || (Some(key) == latest && !is_whole_frame));
            prop_assert_eq!(frames.put(key, frame).is_ok(), is_new);
            latest = Some(key);

            in_flight.push_back((number, key, is_new.then_some(frame)));
            if in_flight.len() > lag {
                let (number, key, frame) = in_flight.pop_front().unwrap();
                prop_assert_eq!(keys.claim(number), Some(key));
                prop_assert_eq!(frames.take(key), frame);
            }
        }
    }
}
