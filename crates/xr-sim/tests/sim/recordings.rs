//! Reading recordings. The workspace's system tests write and play real ones.

use xr_sim::Recording;

const FILE: &str = concat!(
    "{\"format\":\"xr-recording\",\"version\":1}\n",
    r#"{"delta":5,"period":5,"render":true,"focused":true,"tracking_space":"stage","#,
    r#""views":[{"pose":[0,1.6,0,0,0,0,1],"fov":[-0.8,0.8,-0.7,0.7]}]}"#,
    "\n",
);

#[test]
fn a_file_as_an_editor_saves_it_reads_like_a_clean_one() {
    let windows = format!("\u{feff}{}\r\n", FILE.replace('\n', "\r\n"));
    for text in [FILE, FILE.trim_end(), &windows] {
        let recording = Recording::parse(text, "run").unwrap();
        assert_eq!((recording.frame_count(), recording.was_cut()), (1, false));
    }
}

#[test]
fn a_mistake_is_reported_with_its_line_and_cure() {
    for (from, to, expected) in [
        ("\"version\":1", "\"version\":2,\"new\":0", "run:1: this is version 2"),
        ("xr-recording", "trace", "run:1: a recording begins with {\"format\""),
        ("render", "draw", "run:2: unknown field `draw`, expected one of `delta`"),
        ("\"delta\":5", "\"delta\":-5", "run:2: -5 is not from 0 to"),
        ("0,0,0,1]", "0,0,0,2]", "run:2: a pose is x, y and z, then a quaternion"),
        ("-0.8", "-45", "run:2: `fov` is left, right, down and up in radians"),
        ("stage", "floor", "run:2: unknown variant `floor`"),
        ("]}]}", "]}]", "run:2: EOF while parsing"),
        ("]}]}\n", "]}]", "run: the recording has no whole frame"),
    ] {
        let error = Recording::parse(&FILE.replace(from, to), "run").unwrap_err().to_string();
        assert!(error.contains(expected), "{error:?} lacks {expected:?}");
    }

    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(257 << 20).unwrap();
    assert!(Recording::load(&file).unwrap_err().to_string().contains("limit of 256 MiB"));
}
