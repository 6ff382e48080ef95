use crate::Rig;
use std::time::Duration;
use xr_interface::{
    Action, ActionDescriptor, ActionKind, ActionMap, ActionSetDescriptor, DepthRange, Foveation,
    Haptic, LatchMargin, LayerDescriptor, LayerPlacement, LayerShape, PerformanceDomain,
    PerformanceLevel, Pose, ReferenceSpace, SpaceId, Vibration,
};
use xr_sim::{Button, Hand, Shape};

/// An engine's use of every feature at once, to show that all of it outlives a fault.
pub struct Game {
    /// The right trigger.
    pub trigger: Action<f32>,
    /// The right controller's vibration.
    pub haptic: Action<Haptic>,
    /// The right controller.
    pub grip: SpaceId,
}

impl Game {
    /// Declares actions, spaces, two layers and every wish, on a rig that has not been launched.
    pub fn new(rig: &mut Rig) -> Self {
        let xr = &*rig.xr;
        let actions = xr.declare_actions(&Self::action_map()).unwrap();
        let grip = xr.create_space(actions.get::<Pose>("game/grip").unwrap().into()).unwrap();
        xr.create_space(ReferenceSpace::Stage.into()).unwrap();
        for is_static in [false, true] {
            let quad = LayerShape::Quad { size: [0.2; 2] };
            let placement = LayerPlacement::new(quad, Pose::at([0.0, 0.0, -2.0]));
            let mut layer = LayerDescriptor::new([8, 8], placement);
            layer.is_static = is_static;
            rig.renderer.layers.push((xr.create_layer(&layer).unwrap(), [1.0; 4]));
        }
        xr.set_hand_tracking(true);
        xr.set_passthrough(true);
        xr.set_foveation(Foveation::Medium);
        xr.set_performance_level(PerformanceDomain::Gpu, PerformanceLevel::Boost);
        xr.request_refresh_rate(90.0).unwrap();
        rig.renderer.depth = Some((DepthRange::infinite_reversed(0.1), 0.05));
        rig.renderer.latch = Some(LatchMargin::default());
        let (trigger, haptic) = (actions.get("game/trigger"), actions.get("game/haptic"));
        Self { trigger: trigger.unwrap(), haptic: haptic.unwrap(), grip }
    }

    /// Makes each call that no frame makes by itself. Any of them may fail.
    pub fn ask_everything(&self, rig: &Rig) {
        let (xr, now) = (&*rig.xr, xr_interface::Time(rig.sim.now()));
        let _ = (xr.hidden_area(0), xr.refresh_rate(), xr.play_area(), xr.to_host_time(now));
        let _ = (xr.locate_space(self.grip, now), xr.stop_vibration(self.haptic));
        let _ = xr.interaction_profile(xr_interface::Hand::Right.path());
        let _ = xr.bound_input_names(self.trigger.id());
    }

    /// Moves the controller and its trigger, and turns until one frame has both right, shows the
    /// views and both layers, and can vibrate.
    #[track_caller]
    pub fn run_until_working(&self, rig: &mut Rig) {
        let pull = (rig.sim.frames_waited() % 7 + 1) as f32 / 8.0;
        rig.sim.set_pose(Hand::Right, xr_sim::Pose::at([pull, 1.0, -0.5]));
        rig.sim.set_value(Hand::Right, Button::Trigger, pull);
        rig.run_until_some("views, layers, spaces and actions all work", |rig, frame| {
            let frame = frame.filter(|frame| rig.was_shown(frame))?;
            let layers = rig.sim.last_frame()?.layers;
            let quads = layers.iter().filter(|layer| matches!(layer.shape, Shape::Quad { .. }));
            let grip = frame.space(self.grip);
            rig.sim.take_haptics();
            rig.xr.vibrate(self.haptic, Vibration::new(1.0, Duration::ZERO)).ok()?;
            let works = quads.count() == 2
                && grip.is_valid()
                && grip.pose.distance(Pose::at([pull, 1.0, -0.5])) < 1e-4
                && frame.action(self.trigger).value == pull
                && rig.sim.take_haptics().len() == 1;
            works.then_some(())
        });
    }

    /// One action of each type. It is small, because the fault sweep fails each call that commits it.
    pub fn action_map() -> ActionMap {
        let inputs = [
            ("grip", ActionKind::Pose, "input/grip/pose"),
            ("trigger", ActionKind::Float, "input/trigger/value"),
            ("stick", ActionKind::Vec2, "input/thumbstick"),
            ("jump", ActionKind::Bool, "input/a/click"),
            ("haptic", ActionKind::Haptic, "output/haptic"),
        ];
        let (mut set, mut map) = (ActionSetDescriptor::new("game"), ActionMap::default());
        for (name, kind, input) in inputs {
            set = set.with_action(ActionDescriptor::new(name, kind));
            for profile in ["oculus/touch_controller", "valve/index_controller"] {
                let profile = format!("/interaction_profiles/{profile}");
                map = map.bind(
                    &profile,
                    &format!("game/{name}"),
                    [format!("/user/hand/right/{input}")],
                );
            }
        }
        map.with_set(set)
    }
}
