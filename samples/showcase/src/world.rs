use std::time::Duration;

use anyhow::{Context, Result};
use bevy_ecs::{schedule::Schedule, world::World};
use xr_host::{App, BadInput, Player, Setup, Tick};
use xr_interface::Pose;

use crate::set::Set;
use crate::toys::{self, Toys};
use crate::{Content, garden};

/// The sample: a set that was built once, and an ECS world for the player and what they can touch.
pub struct Showcase {
    set: Set,
    world: World,
    schedule: Schedule,
    player: Player,
    toys: Toys,
    elapsed: Duration,
}

impl Showcase {
    /// Builds the scene that the flags ask for. A bad model or pipeline is a [`BadInput`].
    pub fn new(content: &Content, setup: &mut Setup) -> Result<Self> {
        setup.outlives_xr = true;
        content.configure(setup)?;
        let (mut world, mut schedule) = (World::new(), Schedule::default());
        xr_ecs::install(&mut world, &mut schedule, setup.xr().cloned());
        xr_ecs::install_interactions(&mut world, &mut schedule);
        world.insert_resource(setup.controls.clone());

        let mut set = Set::default();
        match &content.model {
            Some(path) => {
                let model = rpi_gltf::Model::load(path, set.assets()).map_err(BadInput::error)?;
                let shown = garden::exhibit(&mut set, model, content.animation.as_deref());
                shown.with_context(|| path.display().to_string()).map_err(BadInput::error)?;
                garden::build_surroundings(&mut set, &mut world)?;
            }
            None => garden::build(&mut set, &mut world)?,
        }
        garden::release_lanterns(&mut set, content.objects)?;
        let player = Player::spawn(set.assets(), &mut world, &mut schedule)?;
        let toys = toys::install(&mut world, &mut schedule);
        Ok(Self { set, world, schedule, player, toys, elapsed: Duration::ZERO })
    }
}

impl App for Showcase {
    fn update(&mut self, tick: &Tick, scene: &mut rpi::Scene) {
        tick.feed(&mut self.world);
        self.schedule.run(&mut self.world);
        if tick.presses_menu(self.world.resource()) {
            tick.quit();
        }

        self.elapsed += tick.delta;
        self.set.draw(self.elapsed.as_secs_f32(), scene);
        self.toys.draw(&self.world, scene);
        if !tick.flat {
            self.player.draw(&self.world, scene);
        }
    }

    fn flat_camera(&self, head: Pose) -> Pose {
        self.player.origin(&self.world) * head
    }
}
