//! The lights of `KHR_lights_punctual`.

use std::f32::consts::FRAC_PI_4;

use glam::{Mat4, Vec3};
use rpi::{Cone, PointLight};
use serde::Deserialize;

use crate::document::Document;
use crate::error::{Context, Error, Result, ensure};

const EXTENSION: &str = "KHR_lights_punctual";
/// A directional light is a point light this far off, which leaves the scene's sun as it is.
const FAR: f32 = 1e5;

#[derive(Deserialize)]
pub(crate) struct Light {
    #[serde(rename = "type")]
    kind: Kind,
    color: Option<[f32; 3]>,
    intensity: Option<f32>,
    range: Option<f32>,
    #[serde(default)]
    spot: Spot,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Directional,
    Point,
    Spot,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spot {
    inner_cone_angle: Option<f32>,
    outer_cone_angle: Option<f32>,
}

impl Light {
    /// The light that a node carries, if any.
    pub(crate) fn read(document: &Document, node: usize) -> Result<Option<Self>> {
        let named = &document.plain["nodes"][node]["extensions"][EXTENSION]["light"];
        if named.is_null() {
            return Ok(None);
        }
        let all = &document.plain["extensions"][EXTENSION]["lights"];
        let source = named.as_u64().and_then(|index| all.get(index as usize));
        let source = source.with_context(|| format!("light {named} does not exist"))?;
        let light = Self::deserialize(source)
            .map_err(Error::damaged)
            .with_context(|| format!("light {named}"))?;
        ensure!(light.strength().is_finite(), "the strength of light {named} is not finite");
        Ok(Some(light))
    }

    /// `node` leads to the model's frame, and `placement` from there to the world. As glTF says, the
    /// node's scale leaves the light alone. The placement's does not, so that a model looks the same
    /// at any size.
    pub(crate) fn placed(&self, placement: Mat4, node: Mat4) -> PointLight {
        let position = (placement * node).transform_point3(Vec3::ZERO);
        let direction = (placement * node).transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
        if self.kind == Kind::Directional {
            let color = self.strength() * FAR * FAR;
            return PointLight::new(
                (position - direction * FAR).into(),
                color.into(),
                f32::INFINITY,
            );
        }
        let scale = placement.determinant().abs().cbrt();
        let range = self.range.map_or(f32::INFINITY, |range| range * scale);
        let mut light =
            PointLight::new(position.into(), (self.strength() * scale * scale).into(), range);
        let Spot { inner_cone_angle, outer_cone_angle } = self.spot;
        let angles = [inner_cone_angle.unwrap_or(0.0), outer_cone_angle.unwrap_or(FRAC_PI_4)];
        light.cone = (self.kind == Kind::Spot).then(|| Cone::new(direction.into(), angles));
        light
    }

    fn strength(&self) -> Vec3 {
        self.color.map_or(Vec3::ONE, Vec3::from) * self.intensity.unwrap_or(1.0)
    }
}
