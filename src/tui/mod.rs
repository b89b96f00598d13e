pub fn run(_: crate::inspect::Inspector, _: crate::model::Report, _: &crate::present::Theme) -> std::io::Result<()> {
    Ok(())
}
