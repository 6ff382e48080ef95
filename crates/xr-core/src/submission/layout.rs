use xr_interface::{MAX_VIEWS, Rect, ViewGroup, ViewGrouping, ViewInfo};

/// Which views share an image, and how large each is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub(crate) groups: Vec<ViewGroup>,
    /// One for each view. The views of a group have the same, so that one viewport serves them all.
    pub(crate) rects: Vec<Rect>,
}

impl Layout {
    pub(super) fn new(views: &[ViewInfo], grouping: ViewGrouping, render_scale: f32) -> Self {
        let views = &views[..views.len().min(MAX_VIEWS)];
        let share =
            |a: &ViewInfo, b: &ViewInfo| grouping == ViewGrouping::Multiview && are_alike(a, b);
        let mut layout = Self::default();
        for members in views.chunk_by(share) {
            let mut group = ViewGroup::default();
            group.views = layout.rects.len()..layout.rects.len() + members.len();
            group.extent = extent(members, render_scale);
            layout.rects.resize(group.views.end, Rect { offset: [0; 2], extent: group.extent });
            layout.groups.push(group);
        }
        layout
    }
}

fn are_alike(a: &ViewInfo, b: &ViewInfo) -> bool {
    let mut sides = a.recommended_extent.into_iter().zip(b.recommended_extent);
    sides.all(|(a, b)| a.abs_diff(b) <= a.max(b) / 8)
}

/// The largest size that any member wants, within what every member allows.
fn extent(members: &[ViewInfo], render_scale: f32) -> [u32; 2] {
    let wanted = [0, 1]
        .map(|axis| members.iter().map(|view| view.recommended_extent[axis]).fold(1, u32::max));
    let limit = [0, 1].map(|axis| {
        members.iter().map(|view| view.max_extent[axis]).fold(u32::MAX, u32::min).max(1)
    });
    [0, 1].map(|axis| ((wanted[axis] as f32 * render_scale).round() as u32).clamp(1, limit[axis]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn view(recommended: [u32; 2], max: [u32; 2]) -> ViewInfo {
        let mut view = ViewInfo::default();
        (view.recommended_extent, view.max_extent) = (recommended, max);
        view
    }

    fn groups(views: &[ViewInfo], grouping: ViewGrouping, scale: f32) -> Vec<(usize, [u32; 2])> {
        Layout::new(views, grouping, scale)
            .groups
            .iter()
            .map(|group| (group.views.len(), group.extent))
            .collect()
    }

    #[test]
    fn nearly_equal_views_share_the_larger_size_within_both_limits() {
        let views = [view([1001, 900], [4000, 1500]), view([990, 911], [1800, 4000])];
        assert_eq!(groups(&views, ViewGrouping::Multiview, 1.0), [(2, [1001, 911])]);
        assert_eq!(groups(&views, ViewGrouping::Multiview, 9.0), [(2, [1800, 1500])]);
        assert_eq!(groups(&views, ViewGrouping::PerView, 1.0), [(1, [1001, 900]), (1, [990, 911])]);
    }

    #[test]
    fn inset_views_get_a_group_of_their_own() {
        let [wide, inset] = [view([1200, 1000], [4000; 2]), view([1900, 1900], [4000; 2])];
        let layout = groups(&[wide, wide, inset, inset], ViewGrouping::Multiview, 0.5);
        assert_eq!(layout, [(2, [600, 500]), (2, [950, 950])]);
    }
}
