//! `coverage.html`.

use super::{Coverage, Status};
use crate::triage::html::{Item, Page, Section, escape, link};

impl Coverage<'_> {
    pub(super) fn page(&self) -> String {
        let sites = |name, meaning, status| Section {
            name,
            meaning,
            items: self
                .with_status(status)
                .map(|site| self.item(site))
                .collect(),
        };
        let weak = self.weak.iter().map(|weak| {
            let sites = weak.sites.iter().map(|&it| &self.sites.all[it]);
            Item {
                title: self.weakness(weak),
                gloss: self.expectations[weak.expectation].place(),
                body: list(
                    "It fits",
                    sites.map(|it| format!("{}: {}", it.place(), it.text())),
                ),
                ..Item::default()
            }
        });
        let unmet = self
            .expectations
            .iter()
            .filter(|it| it.message.is_none())
            .map(|it| Item {
                title: it.annotation.text().to_owned(),
                gloss: it.place(),
                body: format!(
                    "<p>The tool gave no such {} there.</p>",
                    it.annotation.severity
                ),
                ..Item::default()
            });
        let page = Page {
            title: "Error coverage",
            introduction: format!("<p>{}.</p>", self.tally()),
            sections: vec![
                sites("untested", "no test expects it", Status::Untested),
                sites(
                    "ambiguous",
                    "a test expects its wording, which other sites share",
                    Status::Ambiguous,
                ),
                Section {
                    name: "weak",
                    meaning: "an annotation that the messages of several sites would meet",
                    items: weak.collect(),
                },
                Section {
                    name: "unmet",
                    meaning: "an annotation that the tool did not meet, and that counts for nothing",
                    items: unmet.collect(),
                },
                sites("tested", "a test expects it", Status::Tested),
            ],
        };
        page.html()
    }

    fn item(&self, index: usize) -> Item {
        let site = &self.sites.all[index];
        let record = &self.records[index];
        let badges = [
            (record.is_new, "new"),
            (record.found.is_some(), "has a new test"),
            (site.is_shared(), "shared wording"),
        ];
        let mut body = list(
            "Raised in",
            [site.function.clone()]
                .into_iter()
                .filter(|it| !it.is_empty()),
        );
        body += &list(
            "Expected at",
            record.met.iter().map(|&it| self.expectations[it].place()),
        );
        body += &list("Notes", self.notes(index).into_iter());
        body.extend(
            record
                .found
                .iter()
                .map(|test| format!("<h3>New test <small>{}</small></h3>", link(test))),
        );
        Item {
            title: site.text(),
            gloss: site.place(),
            badges: badges
                .into_iter()
                .filter_map(|(has, badge)| has.then_some(badge))
                .collect(),
            body,
            ..Item::default()
        }
    }
}

fn list(heading: &str, lines: impl Iterator<Item = String>) -> String {
    let text = Vec::from_iter(lines).join("\n");
    if text.is_empty() {
        return text;
    }
    format!("<h3>{heading}</h3><pre>{}</pre>", escape(&text))
}
