project('parts', 'c')
executable(
  'main', 'main.c',
  link_with: shared_library('shared', 'shared.c'),
  link_whole: static_library('whole', 'whole.c'),
  dependencies: dependency('threads'),
  export_dynamic: true, pie: true, install: true, install_rpath: '/opt/parts/lib',
)
