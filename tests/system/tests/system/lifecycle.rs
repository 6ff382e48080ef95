//! Starting, stopping and leaving.

use system_tests::{Binding, Setup};
use xr_interface::{Event, SessionState};
use xr_sim::Headset;

#[test]
fn a_real_device_shows_its_picture_under_every_binding() {
    for &binding in Binding::ALL {
        let rig = Setup::new(Headset::quest2()).on(binding).with_gpu().start();
        for picture in rig.sim.pictures().unwrap() {
            assert_eq!(picture.pixel(70, 70), [188; 3], "{binding:?}");
        }
    }
}

#[test]
fn a_start_goes_through_every_state_in_order() {
    use SessionState::*;
    for &binding in Binding::ALL {
        let rig = Setup::new(Headset::quest2()).on(binding).start();
        let states = rig.events.iter().filter_map(|event| match event {
            Event::StateChanged(state) => Some(*state),
            _ => None,
        });
        let expected = [Searching, Connected, Idle, Ready, Synchronized, Visible, Focused];
        assert_eq!(states.collect::<Vec<_>>(), expected);
    }
}
