//! xr-ecs's derives, from a package that does not depend on bevy_ecs.

actions_your_own_components!();

#[test]
fn this_package_does_not_depend_on_bevy_ecs() {
    assert!(!include_str!("../../Cargo.toml").contains("bevy"));
}
