//! `XR_FB_color_space`. The choice is kept for tests to see, and changes no picture.

use xr::ColorSpaceFB as Space;

use crate::Simulator;
use crate::api::prelude::*;

pub(super) const EXTENSION: Descriptor =
    Descriptor { describe_system, ..Descriptor::new("XR_FB_color_space", 3) };

typed! { SystemColorSpacePropertiesFB }

const OFFERED: [Space; 8] = [
    Space::UNMANAGED,
    Space::REC2020,
    Space::REC709,
    Space::RIFT_CV1,
    Space::RIFT_S,
    Space::QUEST,
    Space::P3,
    Space::ADOBE_RGB,
];

#[derive(Default)]
struct Chosen(Option<Space>);

impl Stored for Chosen {}

impl Simulator {
    /// The colour space that the session asked for.
    pub fn color_space(&self) -> Option<xr::ColorSpaceFB> {
        self.with(|state| state.session.as_ref()?.storage.get::<Chosen>()?.0)
    }
}

fn describe_system(_: &State, out: &mut Out<xr::SystemProperties>) -> Checked {
    if let Some(it) = out.chained::<xr::SystemColorSpacePropertiesFB>()? {
        it.color_space = Space::REC709;
    }
    Ok(())
}

pub(in crate::api) fn enumerate(_: &State, _: xr::Session, out: Buffer<Space>) -> Outcome {
    out.copy(&OFFERED)
}

pub(in crate::api) fn set(state: &mut State, _: xr::Session, space: Space) -> Outcome {
    require!(
        OFFERED.contains(&space),
        ERROR_COLOR_SPACE_UNSUPPORTED_FB,
        "{space:?} was not offered"
    );
    state.session_mut()?.storage.get_or_default::<Chosen>().0 = Some(space);
    SUCCESS
}
