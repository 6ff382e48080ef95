use xr_interface::Result;

/// Those of `optional` that keep an instance from being made, found by halving. `is_accepted` makes
/// and destroys one, which may take a second.
pub(super) fn find<T: Clone>(
    required: &[T],
    optional: &[T],
    mut is_accepted: impl FnMut(&[T]) -> Result<bool>,
) -> Result<Vec<T>> {
    // No choice of the optional ones can help a runtime that refuses these.
    if !is_accepted(required)? {
        return Ok(Vec::new());
    }
    let (mut accepted, mut suspects) = (required.to_vec(), optional.to_vec());
    // One that was tried before another that it depends on is refused too, so it is tried again.
    loop {
        let (mut groups, mut refused) = (vec![&suspects[..]], Vec::new());
        while let Some(group) = groups.pop() {
            if is_accepted(&[&accepted, group].concat())? {
                accepted.extend_from_slice(group);
            } else if group.len() > 1 {
                let (first, second) = group.split_at(group.len() / 2);
                groups.extend([second, first]);
            } else {
                refused.extend_from_slice(group);
            }
        }
        if refused.is_empty() || refused.len() == suspects.len() {
            return Ok(refused);
        }
        suspects = refused;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_refused_and_those_that_need_them_are_left_out() {
        let optional: Vec<u8> = (1..=40).collect();
        // 2 needs 30, 5 needs 17, and 17 is refused.
        let needs = |names: &[u8], one, other| !names.contains(&one) || names.contains(&other);
        let runtime =
            |names: &[u8]| Ok(!names.contains(&17) && needs(names, 2, 30) && needs(names, 5, 17));
        assert_eq!(find(&[0], &optional, runtime), Ok(vec![5, 17]));
    }

    #[test]
    fn one_among_sixty_four_takes_fifteen_tries() {
        let (optional, mut tries) = ((1..=64).collect::<Vec<u8>>(), 0);
        let refused = find(&[0], &optional, |names| {
            tries += 1;
            Ok(!names.contains(&23))
        });
        assert_eq!((refused, tries), (Ok(vec![23]), 15));
    }
}
