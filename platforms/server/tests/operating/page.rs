//! The admin page, in Chromium.

use kumpu_sync::Ending;
use serde_json::json;

use crate::browser::Browser;
use crate::game::{COUNTER, Pack, counter};
use crate::island::on_island;
use crate::player::join;
use crate::served::Served;

/// As much markup as a name has room for.
const NAME: &str = "<b>\"'&lt;</td><hr>";
const MARKUP: &str = "<img src=x onerror=alert(1)><script>alert(2)</script>";
const DIALOG: &str = "//dialog";
const THEIR_ROW: &str = "//tr[contains(., '<hr>')]";

#[test]
fn an_operator_runs_a_server_from_the_page_and_markup_stays_text() {
    on_island(|| [], |[]| operate());
}

fn operate() {
    let mischief = format!(
        "player.saved:set({MARKUP:?}, {MARKUP:?})\n\
         if player.name ~= 'Aino' and not player.is_bot then error({MARKUP:?}) end\n\
         end\nfunction rules.recall"
    );
    let pack = Pack::new("", &COUNTER.replace("end\nfunction rules.recall", &mischief));
    let served = Served::new(&pack, "--bots 2");
    let aino = join("Aino", served.address, "");
    served.lists(|it| it["name"] == "Aino");
    let rascal = join(NAME, served.address, "");
    let browser = Browser::open(&format!("http://{}/", served.admin.address));
    let check = |name| {
        let strays = "document.querySelectorAll('body b, hr, body script, img[src=x]').length";
        assert_eq!(browser.eval(strays), 0, "in {name}");
        browser.picture(name);
    };

    browser.fill("//input", "not the tökén");
    browser.press("", "Sign in");
    browser.shows("not this server's token");
    check("sign-in");
    browser.fill("//input", &served.admin.token);
    browser.press("", "Sign in");
    browser.shows(NAME);
    browser.press(THEIR_ROW, "Mute");
    served.lists(|it| it["name"] == NAME && it["muted"] == true);
    browser.shows("Unmute");
    check("rooms");

    browser.press("", "Errors");
    browser.shows(MARKUP);
    check("errors");

    browser.press("", "Rooms");
    browser.press(THEIR_ROW, "Saved data");
    browser.shows(&format!("\"{MARKUP}\""));
    browser.press("//tr[contains(., 'visits')]", "Edit");
    browser.fill("//textarea", "seven");
    browser.press(DIALOG, "Save");
    browser.shows("not JSON");
    check("edit");
    browser.fill("//textarea", "7000");
    browser.press(DIALOG, "Save");
    browser.shows("7000");
    check("saved");
    browser.press("//tr[contains(., 'onerror')]", "Delete");
    browser.press(DIALOG, "Delete");
    browser.shows("The record is deleted");
    browser.press("", "Leaderboard");
    browser.shows("Aino");
    assert_eq!(browser.eval("document.querySelector('tbody bdi').textContent"), NAME);
    check("leaderboard");

    browser.press("", "Rooms");
    browser.press(THEIR_ROW, "Ban");
    browser.fill("//input[@name='reason']", MARKUP);
    check("ban");
    browser.press(DIALOG, "Ban");
    rascal.hears(Ending::Banned);
    browser.press("", "Moderation");
    browser.press("", "Edit words");
    browser.fill("//textarea", "turnip\n<hr>\n");
    browser.press(DIALOG, "Save");
    browser.shows("2 words");
    browser.shows(MARKUP);
    assert_eq!(served.admin.get("/api/words"), json!(["<hr>", "turnip"]));
    check("moderation");
    browser.press("", "Lift");
    browser.press(DIALOG, "Lift the ban");
    browser.shows("Nobody is banned");

    let next = Pack::new("", &counter(2));
    browser.press("", "Deploys");
    browser.press("", "Deploy a pack");
    browser.fill("//input[@type='file']", next.path.to_str().unwrap());
    browser.press(DIALOG, "Deploy");
    aino.sees(|state| state["state"]["step"] == 2);
    browser.press("", "Roll back");
    browser.press(DIALOG, "Roll back");
    aino.sees(|state| state["state"]["step"] == 1);
    browser.shows("rolled back");
    check("deploys");

    browser.press("", "Rooms");
    browser.fill("//input[@type='search']", "aiNO");
    browser.press("//tr[contains(., 'Aino')][not(../tr[2])]", "Kick");
    browser.press(DIALOG, "Kick");
    aino.ending();
    drop(served);
    browser.shows("The server is not answering");

    let fetched = "performance.getEntriesByType('resource').map((it) => new URL(it.name).origin)";
    assert_eq!(browser.eval(&format!("{fetched}.every((it) => it === location.origin)")), true);
    assert_eq!(browser.complaints(), Vec::<serde_json::Value>::new());
    let inject =
        "(() => { try { document.body.innerHTML = '<b>' } catch (e) { return e.name } })()";
    assert_eq!(browser.eval(inject), "TypeError");
}
