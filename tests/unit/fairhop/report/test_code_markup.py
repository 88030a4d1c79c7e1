import pytest

from fairhop.report.code_markup import with_code


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("Run `ls --all`.", 'Run <code>ls <span class="flag">--all</span></code>.'),
        ("<b> `<i>`", "&lt;b&gt; <code>&lt;i&gt;</code>"),
        ("`--a=<i>`", '<code><span class="flag">--a=&lt;i&gt;</span></code>'),
        ("a\x1b `b\u202e`", r"a\x1b <code>b\u202e</code>"),
        (f"`--{'x' * 28} --Name`", f"<code>--{'x' * 28} --Name</code>"),
    ],
)
def test_code_is_marked_up_and_names_stay_text(text, markup):
    assert with_code(text) == markup
