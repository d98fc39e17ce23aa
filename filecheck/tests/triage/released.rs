//! Files that release 0.1 wrote still open whole. They are in `released/`.

use super::{Folder, PLANTED, text};

const TOOL: [&str; 3] = ["sh", "planted.sh", "{}"];

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("planted.sh", std::fs::read(PLANTED).unwrap());
    folder.write("seeds/a.w", include_str!("released/seed.w"));
    folder.write("known.json", include_str!("released/known.json"));
    folder.write("out/report.json", include_str!("released/report.json"));
    folder.write("out/state.json", include_str!("released/state.json"));
    folder
}

#[test]
fn a_run_goes_on_from_its_state() {
    let folder = project();
    let before = folder.report("out");
    let said = folder.run_with("fuzz --seeds seeds --out out --runs 40", &TOOL, 0);
    assert!(said.contains("resuming after 40"), "{said}");
    let after = folder.report("out");
    for field in ["version", "tool", "inputs", "accepted"] {
        assert_eq!(after[field], before[field]);
    }
    let buckets = folder.buckets("out");
    assert_eq!(buckets.len(), before["buckets"].as_array().unwrap().len());
    for old in before["buckets"].as_array().unwrap() {
        let new = buckets
            .iter()
            .find(|it| it["signature"] == old["signature"])
            .unwrap();
        for field in [
            "kind",
            "count",
            "reduced",
            "original",
            "test",
            "original_bytes",
            "new",
        ] {
            assert_eq!(
                new[field],
                old[field],
                "{field} of {}",
                text(old, "signature")
            );
        }
        assert!(
            old.as_object()
                .unwrap()
                .keys()
                .all(|field| new.get(field).is_some())
        );
    }
    folder.run_with("fuzz --seeds seeds --out out --runs 50", &TOOL, 0);
    assert_eq!(
        folder.report("out")["inputs"],
        before["inputs"].as_u64().unwrap() + 10
    );
}

#[test]
fn its_baseline_and_its_report_excuse_the_same_problems() {
    let folder = project();
    for (index, word) in ["assert", "mute", "template"].iter().enumerate() {
        folder.write(&format!("in/{index}.w"), word);
    }
    for baseline in ["known.json", "out/report.json"] {
        folder.run_with(
            &format!("sort in --out again --baseline {baseline}"),
            &TOOL,
            0,
        );
    }
    folder.write("in/more.w", "segv");
    folder.run_with("sort in --out again --baseline known.json", &TOOL, 1);
    folder.run_with(
        "sort in --out again --baseline known.json --update-baseline",
        &TOOL,
        0,
    );
    assert_eq!(folder.read("known.json").matches("signature").count(), 4);
}
