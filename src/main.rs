fn main() -> std::process::ExitCode {
    specpat::cli::main()
}
