use xr_driver::{Body, SimulatedUser};
use xr_sim::{Button, Device, Hand, Simulator};

/// The simulator's user, as an engine's window moves them.
pub(crate) struct User(pub(crate) Simulator);

fn in_room(xr_interface::Pose { position, orientation }: xr_interface::Pose) -> xr_sim::Pose {
    xr_sim::Pose { position, orientation }
}

impl SimulatedUser for User {
    fn pose(&self, body: &Body) {
        self.0.set_pose(Device::Head, in_room(body.head));
        for (hand, controller) in [Hand::Left, Hand::Right].into_iter().zip(&body.hands) {
            self.0.move_to(hand, in_room(controller.grip));
            self.0.set_bare(hand, body.bare_hands);
            self.0.set_thumbstick(hand, controller.thumbstick);
            for (button, held) in [
                (Button::Trigger, controller.trigger),
                (Button::Squeeze, controller.squeeze),
                (Button::Primary, controller.primary),
                (Button::Secondary, controller.secondary),
                (Button::Menu, controller.menu),
            ] {
                self.0.set_value(hand, button, f32::from(held));
            }
        }
    }

    fn set_worn(&self, worn: bool) {
        if worn { self.0.put_on() } else { self.0.take_off() }
    }

    fn recenter(&self) {
        self.0.recenter();
    }
}
