//! `XR_EXT_user_presence`.

use crate::api::prelude::*;

pub(super) const EXTENSION: Descriptor =
    Descriptor { describe_system, report_worn, ..Descriptor::new("XR_EXT_user_presence", 1) };

typed! { SystemUserPresencePropertiesEXT }

fn describe_system(state: &State, out: &mut Out<xr::SystemProperties>) -> Checked {
    if let Some(it) = out.chained::<xr::SystemUserPresencePropertiesEXT>()? {
        it.supports_user_presence = state.senses(Extension::UserPresence).into();
    }
    Ok(())
}

fn report_worn(state: &mut State) {
    if let Some(session) = &state.session
        && session.running
        && state.senses(Extension::UserPresence)
    {
        let (session, is_user_present) = (session.handle, state.conditions.worn.into());
        let event = event!(EventDataUserPresenceChangedEXT { session, is_user_present });
        state.send(Event::structure(event));
    }
}
