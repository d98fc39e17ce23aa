# Stands before each command of the manual. It cuts long searches short, and keeps cargo from building inside a test.

briefly() {
    local words=() previous=
    for word; do
        case $previous in
            --seconds) words+=(2) ;;
            --cases | --runs) words+=(5) ;;
            *) words+=("$word") ;;
        esac
        previous=$word
    done
    # A watch never ends.
    [[ " $* " != *" --watch "* ]] || words+=(--help)
    command "${words[@]}"
}
sylvite() { briefly sylvite "$@"; }
sylvite-lit() { briefly sylvite-lit "$@"; }
sylvite-triage() { briefly sylvite-triage "$@"; }

cargo() {
    local line="$*"
    case $line in
        "run --release -- "*) shift 3 && sylvite "$@" ;;
        "run "*"--bin "*)
            while [[ $1 != --bin ]]; do shift; done
            briefly "$2" "${@:4}" ;;
        # These are whole test runs and benchmarks, so only their arguments are checked.
        "xtask "*) ${line%% -- *} --help ;;
        "install --locked --path "*) test -f "$REPOSITORY/$4/Cargo.toml" ;;
        *) echo "the manual's test cannot stand in for: cargo $line" && false ;;
    esac
}
