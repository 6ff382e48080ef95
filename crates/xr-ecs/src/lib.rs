//! XR components, resources and systems for bevy_ecs.
