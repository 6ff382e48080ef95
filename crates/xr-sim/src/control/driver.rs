//! The user, as a window moves them.

use xr_driver::{Body, SimulatedUser};

use crate::{Button, Device, Hand, Loss, Pose, Simulator};

impl SimulatedUser for Simulator {
    fn set_body(&self, body: &Body) {
        let (position, orientation) = (body.head.position, body.head.orientation);
        self.set_pose(Device::Head, Pose { position, orientation });
        for (hand, controller) in [Hand::Left, Hand::Right].into_iter().zip(&body.hands) {
            let (position, orientation) = (controller.grip.position, controller.grip.orientation);
            self.move_to(hand, Pose { position, orientation });
            self.set_bare(hand, body.bare_hands);
            self.set_thumbstick(hand, controller.thumbstick);
            for (button, held) in [
                (Button::Trigger, controller.trigger),
                (Button::Squeeze, controller.squeeze),
                (Button::Primary, controller.primary),
                (Button::Secondary, controller.secondary),
                (Button::Menu, controller.menu),
            ] {
                self.set_value(hand, button, f32::from(held));
            }
        }
    }

    fn set_worn(&self, worn: bool) {
        if worn { self.put_on() } else { self.take_off() }
    }

    fn recenter(&self) {
        Simulator::recenter(self);
    }

    fn set_runtime_running(&self, running: bool) {
        if running { self.start_runtime() } else { self.kill_runtime(Loss::Sudden) }
    }
}
