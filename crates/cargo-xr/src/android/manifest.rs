//! An app's manifest and strings, with what each maker's headsets ask for.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde::Deserialize;

use self::Entry::*;
use self::Headset::*;
use crate::app::App;

const TEMPLATE: &str = include_str!("../../android/AndroidManifest.xml");

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Headset {
    Quest,
    Pico,
    ViveFocus,
    AndroidXr,
}

impl Headset {
    pub(crate) const ALL: [Self; 4] = [Quest, Pico, ViveFocus, AndroidXr];
}

/// An element of the manifest. A feature or a library is one that the app can do without.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Entry<'a> {
    Permit(&'a str),
    Feature(&'a str),
    /// With its version, and whether a store must hide the app from a device that lacks it.
    VersionedFeature(&'a str, u32, bool),
    MetaData(&'a str, &'a str),
    /// From target API 31 on, an app can open only those of the maker's libraries that it names.
    Library(&'a str),
    Property(&'a str, &'a str),
    Category(&'a str),
}

/// What every app for a headset has.
const BASE: &[(Headset, Entry)] = &[
    (Quest, MetaData("com.oculus.supportedDevices", "quest2|questpro|quest3|quest3s")),
    // Older Quest systems keep their runtime in this library.
    (Quest, Library("libopenxr_forwardloader.oculus.so")),
    (Quest, Category("com.oculus.intent.category.VR")),
    (Pico, MetaData("pvr.app.type", "vr")),
    (ViveFocus, MetaData("minWaveSDKVersion", "1")),
    (ViveFocus, Category("com.htc.intent.category.VRAPP")),
    (AndroidXr, Library("libopenxr.google.so")),
    (
        AndroidXr,
        Property(
            "android.window.PROPERTY_XR_ACTIVITY_START_MODE",
            "XR_ACTIVITY_START_MODE_FULL_SPACE_UNMANAGED",
        ),
    ),
];

/// Our name for each permission, and what it takes on each headset.
const GROUPS: &[(&str, &[(Headset, Entry)])] = &[
    (
        "hand-tracking",
        &[
            (Quest, Permit("com.oculus.permission.HAND_TRACKING")),
            (Quest, Feature("oculus.software.handtracking")),
            (Pico, MetaData("handtracking", "1")),
            (ViveFocus, Feature("wave.feature.handtracking")),
            (AndroidXr, Permit("android.permission.HAND_TRACKING")),
            (AndroidXr, Feature("android.hardware.xr.input.hand_tracking")),
        ],
    ),
    (
        "eye-tracking",
        &[
            (Quest, Permit("com.oculus.permission.EYE_TRACKING")),
            (Quest, Feature("oculus.software.eye_tracking")),
            (Pico, Permit("com.picovr.permission.EYE_TRACKING")),
            (ViveFocus, Feature("wave.feature.eyetracking")),
            (AndroidXr, Permit("android.permission.EYE_TRACKING_FINE")),
            (AndroidXr, Feature("android.hardware.xr.input.eye_tracking")),
        ],
    ),
    (
        "body-tracking",
        &[
            (Quest, Permit("com.oculus.permission.BODY_TRACKING")),
            (Quest, Feature("com.oculus.software.body_tracking")),
        ],
    ),
    (
        "anchors",
        &[
            (Quest, Permit("com.oculus.permission.USE_ANCHOR_API")),
            (Pico, Permit("com.picovr.permission.SPATIAL_DATA")),
            (AndroidXr, Permit("android.permission.SCENE_UNDERSTANDING_COARSE")),
        ],
    ),
    (
        "scene",
        &[
            (Quest, Permit("com.oculus.permission.USE_SCENE")),
            (Pico, Permit("com.picovr.permission.SPATIAL_DATA")),
            (AndroidXr, Permit("android.permission.SCENE_UNDERSTANDING_COARSE")),
            (AndroidXr, Permit("android.permission.SCENE_UNDERSTANDING_FINE")),
        ],
    ),
    (
        "render-models",
        &[
            (Quest, Permit("com.oculus.permission.RENDER_MODEL")),
            (Quest, Feature("com.oculus.feature.RENDER_MODEL")),
        ],
    ),
    ("passthrough", &[(Quest, Feature("com.oculus.feature.PASSTHROUGH"))]),
];

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Permission(String);

impl TryFrom<String> for Permission {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let groups: Vec<_> = GROUPS.iter().map(|&(group, _)| group).collect();
        if groups.contains(&name.as_str()) || is_dotted_name(&name) {
            return Ok(Self(name));
        }
        Err(format!(
            "{name:?} is no permission: use {}, or a full name such as android.permission.RECORD_AUDIO",
            groups.join(", ")
        ))
    }
}

/// Android's rule for an application id. Neither XML nor a shell interprets such a name.
fn is_dotted_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    };
    name.contains('.') && name.split('.').all(is_part)
}

impl Entry<'_> {
    /// The template's placeholder that it goes to, and its XML.
    fn element(self) -> (&'static str, String) {
        let optional = || r#"android:required="false""#.to_owned();
        let value = |value| format!(r#"android:value="{value}""#);
        let (place, tag, name, rest) = match self {
            Permit(name) => ("{manifest}", "uses-permission", name, String::new()),
            Feature(name) => ("{manifest}", "uses-feature", name, optional()),
            VersionedFeature(name, version, required) => {
                let rest = format!(r#"android:required="{required}" android:version="{version}""#);
                ("{manifest}", "uses-feature", name, rest)
            }
            MetaData(name, text) => ("{application}", "meta-data", name, value(text)),
            Library(name) => ("{application}", "uses-native-library", name, optional()),
            Property(name, text) => ("{activity}", "property", name, value(text)),
            Category(name) => ("{intent}", "category", name, String::new()),
        };
        (place, format!(r#"<{tag} android:name="{name}" {rest} />"#))
    }
}

fn entries(app: &App, debuggable: bool) -> BTreeSet<Entry<'_>> {
    let is_target = |headset: &Headset| app.headsets.contains(headset);
    let chosen = |rows: &'static [(Headset, Entry)]| {
        rows.iter().filter(move |(headset, _)| is_target(headset)).map(|&(_, entry)| entry)
    };
    let mut entries: BTreeSet<Entry<'_>> = BTreeSet::new();
    entries.extend(chosen(BASE));
    for Permission(name) in &app.permissions {
        match GROUPS.iter().find(|(group, _)| group == name) {
            Some((_, rows)) => entries.extend(chosen(rows)),
            None => entries.extend([Permit(name)]),
        }
    }
    let only_android_xr = app.headsets.iter().all(|&headset| headset == AndroidXr);
    if !only_android_xr {
        entries.insert(VersionedFeature("android.hardware.vr.headtracking", 1, true));
    }
    if is_target(&AndroidXr) {
        entries.insert(VersionedFeature(
            "android.software.xr.api.openxr",
            0x1_0000,
            only_android_xr,
        ));
    }
    // RenderDoc and ovrgpuprofiler reach the app through a socket.
    entries.extend(debuggable.then_some(Permit("android.permission.INTERNET")));
    entries
}

/// AndroidManifest.xml. The label, which is the only free text, reaches it through [`strings`].
pub(super) fn manifest(app: &App, library: &str, debuggable: bool) -> Result<String> {
    ensure!(
        is_dotted_name(&app.id),
        "{:?} is no application id. Set `id` in [package.metadata.xr] to two or more parts, as in \
         com.example.my_game, each a letter followed by letters, digits or _",
        app.id
    );
    let icon = if app.icon.is_some() { r#"android:icon="@mipmap/icon""# } else { "" };
    let mut text = TEMPLATE
        .replace("{id}", &app.id)
        .replace("{version_code}", &app.version_code.to_string())
        .replace("{version}", &app.version)
        .replace("{library}", library)
        .replace("{icon}", icon);
    let elements: Vec<_> = entries(app, debuggable).into_iter().map(Entry::element).collect();
    for place in ["{manifest}", "{application}", "{activity}", "{intent}"] {
        let here = elements.iter().filter(|(at, _)| *at == place).map(|(_, xml)| xml.as_str());
        text = text.replace(place, &here.collect::<Vec<_>>().join("\n"));
    }
    Ok(text)
}

/// res/values/strings.xml.
pub(super) fn strings(app: &App) -> String {
    // Inside quotes, aapt2 gives no meaning to spaces, apostrophes or a leading @ or ?.
    let label = app.label.replace('\\', r"\\").replace('"', r#"\""#);
    let label = label.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!(r#"<resources><string name="label" formatted="false">"{label}"</string></resources>"#)
}
