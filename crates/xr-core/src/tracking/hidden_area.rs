use std::sync::Arc;
use xr_interface::{HiddenAreaMesh, MAX_VIEWS};

/// Each view's hidden area, fetched when the engine first asks for it.
#[derive(Default)]
pub(crate) struct HiddenAreas {
    meshes: [Option<Arc<HiddenAreaMesh>>; MAX_VIEWS],
    revision: u64,
}

impl HiddenAreas {
    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    pub(super) fn invalidate(&mut self) {
        *self = Self { revision: self.revision + 1, ..Self::default() };
    }

    pub(crate) fn get(
        &mut self,
        view: usize,
        fetch: impl FnOnce() -> Option<HiddenAreaMesh>,
    ) -> Option<Arc<HiddenAreaMesh>> {
        let cached = self.meshes.get_mut(view)?;
        if cached.is_none() {
            *cached = Some(Arc::new(sound_triangles(fetch()?)));
        }
        cached.clone().filter(|mesh| !mesh.indices.is_empty())
    }
}

/// Leaving a broken triangle out only means that its pixels are drawn.
fn sound_triangles(mut mesh: HiddenAreaMesh) -> HiddenAreaMesh {
    let is_finite = |vertex: &[f32; 2]| vertex.iter().all(|axis| axis.is_finite());
    let is_sound = |&index: &u32| mesh.vertices.get(index as usize).is_some_and(is_finite);
    let triangles = mesh.indices.chunks_exact(3).filter(|triangle| triangle.iter().all(is_sound));
    let kept: Vec<u32> = triangles.flatten().copied().collect();
    if kept.len() != mesh.indices.len() {
        log::warn!("the runtime's hidden area mesh has broken triangles, which were left out");
    }
    mesh.indices = kept;
    mesh.vertices
        .iter_mut()
        .filter(|vertex| !is_finite(vertex))
        .for_each(|vertex| *vertex = [0.0; 2]);
    mesh
}
