//! Facts from the Khronos registry, `xr.xml`. The `registry` test generates both tables from it.

use openxr_sys as xr;

/// A line for each profile (path, provider, title), then an indented one for each of its
/// components (user paths, subpath, provider). A provider is made of versions and extensions, with
/// `+` for "and" and `,` for "or".
const PROFILES: &str = include_str!("profiles.txt");
/// A line for each call: its name, then the results that it may return.
const RESULTS: &str = include_str!("results.txt");

pub(crate) const CORE: &str = "XR_VERSION_1_0";

#[derive(Clone, Copy)]
pub(crate) struct Profile {
    pub path: &'static str,
    pub provider: &'static str,
    pub title: &'static str,
    components: &'static str,
}

pub(crate) struct Component {
    pub user: &'static str,
    pub subpath: &'static str,
    pub provider: &'static str,
}

pub(crate) fn profiles() -> impl Iterator<Item = Profile> {
    PROFILES.match_indices("/interaction_profiles/").filter_map(|(start, _)| {
        let (heading, components) = PROFILES[start..].split_once('\n')?;
        let (path, rest) = heading.split_once(' ')?;
        let (provider, title) = rest.split_once(' ')?;
        Some(Profile { path, provider, title: title.trim_end(), components })
    })
}

impl Profile {
    pub(crate) fn components(self) -> impl Iterator<Item = Component> {
        let fields = self.components.lines().map_while(|line| {
            let (users, rest) = line.strip_prefix(' ')?.split_once(' ')?;
            Some((users, rest.split_once(' ')?))
        });
        fields.flat_map(|(users, (subpath, provider))| {
            users.split(',').map(move |user| Component { user, subpath, provider })
        })
    }
}

pub(crate) fn results(call: &str) -> impl Iterator<Item = xr::Result> {
    let codes = RESULTS.lines().find_map(|line| line.strip_prefix(call)?.strip_prefix(' '));
    let codes = codes.unwrap_or_default().split(' ');
    codes.filter_map(|code| code.parse().ok()).map(xr::Result::from_raw)
}
