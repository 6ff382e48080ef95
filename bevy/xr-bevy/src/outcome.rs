//! How a run ended, which Bevy's `AppExit` cannot tell.

use std::sync::Arc;

use anyhow::{Context, Error, Result, ensure};
use bevy::prelude::{App, AppExit, Resource};
use parking_lot::Mutex;
use xr_driver::Launch;
use xr_wgpu::Validation;

/// As `App::run`, and returns the error that ended the app, where `App::run` would log it.
pub fn run(mut app: App) -> Result<()> {
    let outcome = app.world().get_resource::<Outcome>().context("the app has no XRPlugin")?.clone();
    let exit = app.run();
    outcome.take()?;
    ensure!(exit == AppExit::Success, "the app ended with {exit:?}");
    Ok(())
}

/// It outlives both worlds.
#[derive(Resource, Clone)]
pub(crate) struct Outcome {
    first_error: Arc<FirstError>,
    pub(crate) validation: Option<Validation>,
}

#[derive(Default)]
struct FirstError(Mutex<Option<Error>>);

impl Outcome {
    pub(crate) fn new(launch: &Launch) -> Self {
        let validation = launch.options.validate.then(Validation::default);
        Self { first_error: Arc::default(), validation }
    }

    pub(crate) fn note(&self, result: Result<()>) {
        if let Err(error) = result {
            self.first_error.0.lock().get_or_insert(error);
        }
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.first_error.0.lock().is_some()
    }

    pub(crate) fn take(&self) -> Result<()> {
        self.first_error.0.lock().take().map_or(Ok(()), Err)?;
        let messages = self.validation.as_ref().map_or(0, Validation::count);
        ensure!(messages == 0, "validation gave {messages} messages");
        Ok(())
    }
}

impl Drop for FirstError {
    fn drop(&mut self) {
        if let Some(error) = self.0.get_mut() {
            log::error!("{error:#}");
        }
    }
}
