use std::fs;

use crate::pages;

#[test]
fn every_link_within_the_project_leads_to_its_file_and_heading() {
    let mut followed = 0;
    for page in pages::all().unwrap() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{}: {link} names no file", page.display());
            if !heading.is_empty() {
                let target = fs::read_to_string(target).unwrap();
                let found = target.lines().filter_map(pages::anchor).any(|it| it == heading);
                assert!(found, "{}: {link} names no heading", page.display());
            }
            followed += 1;
        }
    }
    assert!(followed > 0);
}
