//! Chromium and Nomad call outside addresses of their own accord. So a test that runs them runs
//! in a network namespace with no way out, and all its processes end with it.

use std::process::Command;

const ON_ISLAND: &str = "KUMPU_TEST_ISLAND";
/// Hiding the machine's control groups keeps Nomad from making its own there.
const SETTLE: &str = "ip link set lo up && mount -t tmpfs none /sys/fs/cgroup && \"$@\"";

/// Calls `pack` out here, then runs this test again on an island, where `test` is given its result.
pub fn on_island<const N: usize>(
    pack: impl FnOnce() -> [String; N],
    test: impl FnOnce([String; N]),
) {
    if let Ok(luggage) = std::env::var(ON_ISLAND) {
        return test(serde_json::from_str::<Vec<_>>(&luggage).unwrap().try_into().unwrap());
    }
    let output = Command::new("unshare")
        .args(["--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"])
        .args(["sh", "-c", SETTLE, "sh"])
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env(ON_ISLAND, serde_json::to_string(&pack()[..]).unwrap())
        .output()
        .unwrap();
    let [said, complained] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(said.contains("test result: ok. 1 passed"), "{said}{complained}");
}
