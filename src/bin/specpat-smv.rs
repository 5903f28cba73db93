fn main() -> std::process::ExitCode {
    specpat::smv::main()
}
