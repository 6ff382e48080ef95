use super::*;
use xr_interface::{ActionDescriptor, ActionKind, ActionSetDescriptor};

const MAP: &str = r#"version = 1

[sets.play]
label = "Play"
priority = 2

[sets.play.actions]
grab = { type = "float", label = "Grab", users = ["/user/hand/left", "/user/hand/right"] }
jump = { type = "bool" }

[bindings."/interaction_profiles/oculus/touch_controller"]
"play/grab" = [
    "/user/hand/left/input/squeeze/value",
    "not a path",
]
"#;

fn read_bytes(bytes: &[u8]) -> Result<ActionMap> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    read_action_map(file.path())
}

#[test]
fn a_file_gives_its_sets_in_order_and_its_bindings_with_their_lines() {
    let map = document::parse("map.toml", MAP).unwrap();

    let set = ActionSetDescriptor::new("play")
        .with_label("Play")
        .with_priority(2)
        .with_action(ActionDescriptor::new("grab", ActionKind::Float).with_label("Grab").per_hand())
        .with_action(ActionDescriptor::new("jump", ActionKind::Bool));
    assert_eq!(map.sets, [set]);
    let bindings: Vec<_> =
        map.bindings.iter().map(|each| (&*each.path, each.source.as_deref().unwrap())).collect();
    assert_eq!(
        bindings,
        [("/user/hand/left/input/squeeze/value", "map.toml:13"), ("not a path", "map.toml:14")]
    );
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    let saved_on_windows = format!("\u{feff}{}", MAP.replace('\n', "\r\n"));
    assert_eq!(
        document::parse("map.toml", &saved_on_windows).unwrap(),
        document::parse("map.toml", MAP).unwrap()
    );
}

#[test]
fn a_mistake_is_reported_with_its_line_and_its_cure() {
    let long_label = format!("\"{}\"", "é".repeat(64));
    let mistakes = [
        ("version = 1", "", 1, "`version = 1`"),
        ("version = 1", "version = 2\nnovelty = true", 1, "version 2"),
        ("version = 1", "version = \"1\"", 1, "whole number"),
        ("[sets.play]", "[set.play]", 3, "did you mean \"sets\""),
        ("sets.play", "sets.Play", 3, "as in \"play\""),
        ("\"Play\"", "\"Play", 4, "string"),
        ("\"Play\"", "\"\"", 4, "1 to 127"),
        ("\"Play\"", &long_label, 4, "128 bytes"),
        ("\"Play\"", "\"a\\u0000\"", 4, "NUL"),
        ("priority", "priorty", 5, "did you mean \"priority\""),
        ("= 2", "= -2", 5, "from 0"),
        ("\"float\"", "\"flaot\"", 8, "did you mean \"float\""),
        ("hand/right", "hand/rihgt", 8, "such as \"/user/hand/right\""),
        ("hand/right", "head/input/x", 8, "not a user path"),
        ("hand/right", "hand/left", 8, "twice"),
        ("jump", "\"Jump high\"", 9, "as in \"jump_high\""),
        ("jump", "\"..\"", 9, "not legal"),
        ("jump", "grab", 9, "duplicate key"),
        ("type = \"bool\"", "", 9, "needs a `type`"),
        ("\"bool\"", "\"bool\", label = \"Grab\"", 9, "each needs its own"),
        ("{ type = \"bool\" }", "\"bool\"", 9, "must be a table"),
        ("play/grab", "play/garb", 12, "did you mean \"play/grab\""),
        ("\"not a path\"", "7", 14, "must be a string"),
    ];
    for (right, wrong, line, cure) in mistakes {
        let error = document::parse("map.toml", &MAP.replace(right, wrong)).unwrap_err();
        let message = error.to_string();
        assert_eq!(error.code(), ResultCode::BadFile);
        assert!(message.starts_with(&format!("map.toml:{line}: ")), "{wrong}: {message}");
        assert!(message.contains(cure), "{wrong}: {message}");
    }
}

#[test]
fn a_file_may_reach_the_size_limit_but_not_pass_it() {
    let mut bytes = format!("{MAP}#").into_bytes();
    bytes.resize(MAX_FILE_BYTES as usize, b'-');
    assert_eq!(read_bytes(&bytes).unwrap().sets.len(), 1);
    bytes.push(b'-');
    assert!(read_bytes(&bytes).unwrap_err().to_string().contains("at most 1 MiB"));
}

#[test]
fn an_unreadable_file_is_named() {
    let error = read_action_map(Path::new("no-such-map.toml")).unwrap_err();
    assert_eq!(error.code(), ResultCode::BadFile);
    assert!(error.to_string().starts_with("no-such-map.toml: cannot read"));
    assert!(read_bytes(b"\xff\xfev\0").unwrap_err().to_string().contains("UTF-8"));
}

#[test]
fn maps_made_in_code_meet_the_same_rules() {
    validate(&ActionMap::standard()).unwrap();

    let twice = ActionMap::standard().with_set(ActionSetDescriptor::new("standard"));
    let stray = ActionMap::standard().bind("/any", "standard/triger", ["/any"]);
    for (map, cure) in [(twice, "declared twice"), (stray, "\"standard/trigger\"")] {
        let error = validate(&map).unwrap_err();
        assert_eq!(error.code(), ResultCode::InvalidArgument);
        assert!(error.to_string().contains(cure), "{error}");
    }
}

#[test]
fn text_has_the_size_limit_of_a_file_in_both_directions() {
    let long = "x".repeat(MAX_FILE_BYTES as usize);
    let error = parse_action_map(&format!("{MAP}#{long}"), "embedded").unwrap_err();
    assert!(error.to_string().starts_with("embedded: an action map may be at most 1 MiB"));
    let map = ActionMap::standard().bind("/any", "standard/trigger", [long]);
    assert!(write_action_map(&map).unwrap_err().to_string().contains("at most 1 MiB"));
}

#[test]
fn a_map_that_could_not_be_read_back_is_not_written() {
    let map = ActionMap::default().with_set(ActionSetDescriptor::new("a]\n[b"));
    assert_eq!(write_action_map(&map).unwrap_err().code(), ResultCode::InvalidArgument);
}

#[test]
fn the_standard_map_and_an_empty_one_read_back() {
    let bare_set = ActionMap::default().with_set(ActionSetDescriptor::new("empty"));
    for map in [ActionMap::standard(), ActionMap::default(), bare_set] {
        let read = parse_action_map(&write_action_map(&map).unwrap(), "saved").unwrap();
        assert!(read.is_equivalent(&map), "{read:#?}");
    }
}

#[test]
fn maps_are_equivalent_whatever_the_order_and_sources_of_their_bindings() {
    let map = parse_action_map(MAP, "one").unwrap();
    let mut other = parse_action_map(MAP, "another").unwrap();
    other.bindings.reverse();
    assert!(map.is_equivalent(&other));
    for (right, wrong) in [("not a path", "other"), ("oculus", "valve"), ("= 2", "= 3")] {
        assert!(!map.is_equivalent(&parse_action_map(&MAP.replace(right, wrong), "one").unwrap()));
    }
}

const NAME: &str = "[a-z0-9_.-]{0,5}[a-z0-9]";
const TEXT: &str = "([\"'\\\\\r\n\t\u{1}\u{7f}\u{feff}#=.\\[\\] ]|'''|\"\"\"|\\PC){1,12}";

proptest::proptest! {
    #[test]
    fn a_written_map_reads_back_whatever_text_it_holds(
        (set, action) in (NAME, NAME),
        (set_label, label) in (TEXT, TEXT),
        priority: u32,
        bindings in proptest::collection::vec((TEXT, TEXT), 0..4),
    ) {
        let descriptor = ActionDescriptor::new(&action, ActionKind::Vec2).with_label(label);
        let descriptor = ActionSetDescriptor::new(&set).with_action(descriptor.per_hand());
        let mut map =
            ActionMap::default().with_set(descriptor.with_label(set_label).with_priority(priority));
        for (profile, path) in bindings {
            map = map.bind(&profile, &format!("{set}/{action}"), [path, "\0".into(), "".into()]);
        }
        let text = write_action_map(&map).unwrap();
        let read = parse_action_map(&text, "saved").unwrap();
        proptest::prop_assert!(read.is_equivalent(&map), "{text}");
        proptest::prop_assert_eq!(write_action_map(&read).unwrap(), text);
    }
}
