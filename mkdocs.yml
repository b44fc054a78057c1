# The manual as a site: `mkdocs build --strict` writes it to target/site, `mkdocs serve` shows it.
site_name: hive-core
site_description: The board game Hive for Python, on a fast Rust core
site_dir: target/site
use_directory_urls: false # So that the site also works from a folder, without a server.
exclude_docs: |
  /site/*.py
  __pycache__/

theme:
  name: readthedocs
  highlightjs: false # It would be loaded from another host. Pygments colours the code instead.
  navigation_depth: 2
extra_css:
  - site/style.css
  - site/code.css

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - toc:
      permalink: "#"
  - pymdownx.highlight
  - pymdownx.superfences

hooks:
  - docs/site/pages.py

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            allow_inspection: false # The native module's signatures come from its stub.
            extensions: [docs/site/docstrings.py]
            docstring_style: null
            filters: ["!^_"]
            group_by_category: false
            members_order: source
            merge_init_into_class: true
            overloads_only: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            line_length: 88

nav:
  - hive-core: index.md
  - Tutorials:
      - tutorials/write-a-bot.md
      - Enter a tournament: tutorials/enter-a-tournament.md
      - tutorials/train-an-agent.md
      - tutorials/test-your-rules.md
      - tutorials/study-a-game.md
  - Starting out:
      - glossary.md
      - api.md
      - rules.md
      - commands.md
      - releasing.md
  - Writing a bot:
      - bots.md
      - search.md
      - engines.md
      - matches.md
      - rust-and-javascript.md
  - Training an agent:
      - encoding.md
      - environments.md
      - mcts.md
      - selfplay.md
      - training.md
  - Studying games:
      - board.md
      - reviews.md
      - database.md
      - records.md
      - viewing.md
  - Testing your rules:
      - verify.md
      - testing.md
  - Reference: [] # docs/site/pages.py adds a page for each public module.
  - Relying on it, or changing it:
      - performance.md
      - platforms.md
      - stability.md
      - architecture.md
