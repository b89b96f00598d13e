name: release

# A tag builds the binaries and attaches them to a draft release, which a maintainer publishes.
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # An older system, so that the binary also runs with an older C library.
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: ubuntu-22.04-arm, name: linux-aarch64 }
          - { os: macos-latest, name: macos-aarch64 }
          - { os: windows-latest, name: windows-x86_64, extension: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      PROGRAM: whyconf${{ matrix.extension }}
      ARCHIVE: whyconf-${{ matrix.name }}.tar.gz
    steps:
      - uses: actions/checkout@v5
      - run: cargo build --release --locked
      - name: Try the binary
        run: '"target/release/$PROGRAM" --demo show'
      - name: Pack it
        run: |
          cp "target/release/$PROGRAM" .
          tar czf "$ARCHIVE" "$PROGRAM" README.md LICENSE-MIT LICENSE-APACHE
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: ${{ env.ARCHIVE }}

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Make the draft
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum whyconf-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --notes "See CHANGELOG.md." whyconf-* SHA256SUMS
