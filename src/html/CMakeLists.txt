quadrel_module(html USES formats)
