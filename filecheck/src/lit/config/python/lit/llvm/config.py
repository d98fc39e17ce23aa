"""The `llvm_config` object."""

from __future__ import annotations

import errno
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence

from lit import util
from lit.LitConfig import LitConfig
from lit.llvm import host
from lit.llvm.subst import FindTool, ToolSubst
from lit.TestingConfig import TestingConfig

# Variables that would change what clang does.
CLANG_VARIABLES = [
    "COMPILER_PATH",
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "OBJC_INCLUDE_PATH",
    "OBJCPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "MACOSX_DEPLOYMENT_TARGET",
    "IPHONEOS_DEPLOYMENT_TARGET",
]
CLANG_DRIVERS = {
    "%clang_cpp": "cpp",
    "%clang_cl": "cl",
    "%clang_dxc": "dxc",
    "%clangxx": "g++",
}
CXX_STANDARDS = ("98", "11", "14", "17", "20", "23")
LLD_FLAVOURS = ("ld.lld", "lld-link", "ld64.lld", "wasm-ld")


class LLVMConfig:
    def __init__(self, lit_config: LitConfig, config: TestingConfig) -> None:
        self.lit_config = lit_config
        self.config = config
        self.use_lit_shell = util.pythonize_bool(os.getenv("LIT_USE_INTERNAL_SHELL"))
        config.available_features.update(host.features(config))
        sanitizers = ("ASAN", "HWASAN", "MSAN", "TSAN", "UBSAN")
        self.with_system_environment(f"{name}_OPTIONS" for name in sanitizers)

    def __deepcopy__(self, memo: object) -> LLVMConfig:
        return self

    def _folders(self, *attributes: str) -> list[str]:
        """The values of those attributes that the site configuration has set."""
        return [
            str(it) for name in attributes if (it := getattr(self.config, name, None))
        ]

    def with_environment(
        self, variable: str, value: str | Iterable[str], append_path: bool = False
    ) -> None:
        """Despite its name, `append_path` puts the folders at the front."""
        environment = self.config.environment
        if append_path:
            added = [value] if isinstance(value, (str, os.PathLike)) else list(value)
            folders = [*added, *environment.get(variable, "").split(os.pathsep)]
            value = os.pathsep.join(
                dict.fromkeys(os.path.normpath(it) for it in folders if it)
            )
        environment[variable] = str(value)

    def with_system_environment(
        self, variables: str | Iterable[str], append_path: bool = False
    ) -> None:
        for variable in [variables] if isinstance(variables, str) else variables:
            if value := os.getenv(variable):
                self.with_environment(variable, value, append_path)

    def clear_environment(self, variables: Iterable[str]) -> None:
        for variable in variables:
            self.config.environment.pop(variable, None)

    def get_process_output(self, command: Sequence[str]) -> tuple[str, str]:
        try:
            return util.executeCommand(command, env=self.config.environment)[:2]
        except OSError as error:
            self.lit_config.fatal(f"cannot run {command}: {error}")

    def check_process_success(self, command: Sequence[str]) -> bool:
        try:
            return util.executeCommand(command, env=self.config.environment)[2] == 0
        except OSError:
            return False

    def feature_config(
        self,
        features: Sequence[
            tuple[str, Mapping[str, str] | Callable[[str], Iterable[str]]]
        ],
    ) -> None:
        """Asks `llvm-config` for each flag, and derives features from the line that it gives."""
        program = os.path.join(*self._folders("llvm_tools_dir"), "llvm-config")
        output, _ = self.get_process_output([program, *(flag for flag, _ in features)])
        for line, (_, rule) in zip(output.splitlines(), features):
            if callable(rule):
                found = rule(line)
            else:
                found = [
                    name for pattern, name in rule.items() if re.search(pattern, line)
                ]
            self.config.available_features.update(found)

    def add_tool_substitutions(
        self,
        tools: str | ToolSubst | Iterable[str | ToolSubst],
        search_dirs: str | Iterable[str] | None = None,
    ) -> bool:
        """Adds all of them, or none if a tool with `unresolved="break"` is missing."""
        search_dirs = search_dirs or self._folders("llvm_tools_dir")
        folders = (
            search_dirs
            if isinstance(search_dirs, str)
            else os.pathsep.join(search_dirs)
        )
        substitutions = []
        for tool in [tools] if isinstance(tools, (str, ToolSubst)) else tools:
            resolved = (ToolSubst(tool) if isinstance(tool, str) else tool).resolve(
                self, folders
            )
            if resolved is None:
                return False
            pattern, pipe, command = resolved
            if command:
                substitutions.append((pattern, pipe + command))
        self.config.substitutions.extend(substitutions)
        return True

    def add_err_msg_substitutions(self) -> None:
        for name in ("ENOENT", "EISDIR", "EINVAL", "EACCES"):
            message = os.strerror(getattr(errno, name))
            self.config.substitutions.append((f"%errc_{name}", f"'{message}'"))

    def use_default_substitutions(self) -> None:
        self.config.substitutions.append(("%python", f'"{sys.executable}"'))
        piped = [
            ToolSubst(rf"\| \b{name}\b", FindTool(name), verbatim=True)
            for name in ("count", "not")
        ]
        self.add_tool_substitutions(["FileCheck", *piped])
        self.add_err_msg_substitutions()

    def use_llvm_tool(
        self,
        name: str,
        search_env: str | None = None,
        required: bool = False,
        quiet: bool = False,
        search_paths: Sequence[str] | None = None,
        use_installed: bool = False,
    ) -> str | None:
        folders = list(search_paths or self._folders("llvm_tools_dir"))
        if use_installed:
            folders.append(self.config.environment["PATH"])
        tool = (search_env and os.getenv(search_env)) or util.which(
            name, os.pathsep.join(folders)
        )
        if required and not tool:
            override = f", and {search_env} is not set" if search_env else ""
            self.lit_config.fatal(f"did not find {name} in {folders}{override}")
        if tool and not quiet:
            self.lit_config.note(f"using {name}: {tool}")
        return tool

    def normalize_triple(self, triple: str) -> str:
        return re.sub(r"-win32\b", "-windows-msvc", triple)

    def make_itanium_abi_triple(self, triple: str) -> str:
        return re.sub(r"-(windows-msvc|win32|windows$)[\d.]*", "-windows-gnu", triple)

    def make_msabi_triple(self, triple: str) -> str:
        architecture, vendor, *_ = [*triple.split("-"), "unknown"]
        if re.fullmatch(r"i\d86|x86_64|amd64|arm.*|aarch64", architecture):
            return f"{architecture}-{vendor}-windows-msvc"
        return "i686-pc-windows-msvc"

    def get_clang_builtin_include_dir(self, clang: str) -> str:
        return self.get_process_output([clang, "-print-file-name=include"])[0].strip()

    def get_clang_has_lsan(self, clang: str, triple: str) -> bool:
        return bool(clang) and re.search("-linux|^x86_64.*-apple", triple) is not None

    def _use_project(
        self, project: str, additional_tool_dirs: Sequence[str]
    ) -> list[str]:
        """Puts a project's programs and libraries on the tests' paths; gives the programs'."""
        own = self.config.name.lower()
        programs = self._folders(
            f"{own}_tools_dir", f"{project}_tools_dir", "llvm_tools_dir"
        )
        libraries = self._folders(f"{own}_libs_dir", "llvm_shlib_dir", "llvm_libs_dir")
        folders = [*additional_tool_dirs, *programs]
        self.with_environment("PATH", folders, append_path=True)
        self.with_environment("LD_LIBRARY_PATH", libraries, append_path=True)
        return folders

    def clang_setup(self, additional_tool_dirs: Sequence[str] = ()) -> list[str]:
        self.clear_environment(CLANG_VARIABLES)
        add = self.config.substitutions.append
        for attribute, key in (
            ("llvm_shlib_dir", "%llvmshlibdir"),
            ("llvm_plugin_ext", "%pluginext"),
        ):
            for value in self._folders(attribute):
                add((key, value))
        for target in self._folders("target_triple"):
            add(("%itanium_abi_triple", self.make_itanium_abi_triple(target)))
            add(("%ms_abi_triple", self.make_msabi_triple(target)))
        hosts = (
            f"--target={self.make_itanium_abi_triple(it)}"
            for it in self._folders("host_triple")
        )
        add(("%target_itanium_abi_host_triple", "".join(hosts)))
        # A range of standards stands for its newest one. The longer keys must come first.
        for index, first in enumerate(CXX_STANDARDS):
            for last in CXX_STANDARDS[index + 1 :]:
                add((f"%std_cxx{first}-{last}", f"-std=c++{last}"))
            add((f"%std_cxx{first}-", "-std=c++2b"))
        return self._use_project("clang", additional_tool_dirs)

    def use_clang(
        self,
        additional_tool_dirs: Sequence[str] = (),
        additional_flags: Sequence[str] = (),
        required: bool = True,
        use_installed: bool = False,
    ) -> None:
        folders = self.clang_setup(additional_tool_dirs)
        clang = self.use_llvm_tool(
            "clang", "CLANG", required, False, folders, use_installed
        )
        vars(self.config)["clang"] = clang
        if not clang:
            return
        self.config.available_features.add("clang")
        includes = self.get_clang_builtin_include_dir(clang)
        front_end = ["-cc1", "-internal-isystem", includes, "-nostdsysteminc"]
        commands = {
            "%clang": [clang],
            "%clang_analyze_cc1": ["%clang_cc1", "-analyze", "-setup-static-analyzer"],
            "%clang_cc1": [clang, *front_end],
            **{
                key: [clang, f"--driver-mode={mode}"]
                for key, mode in CLANG_DRIVERS.items()
            },
        }
        self.add_tool_substitutions(
            ToolSubst(key, " ".join(words), extra_args=additional_flags)
            for key, words in commands.items()
        )
        self.config.substitutions.append(("%resource_dir", includes))

    def use_lld(
        self,
        additional_tool_dirs: Sequence[str] = (),
        required: bool = True,
        use_installed: bool = False,
    ) -> bool:
        folders = self._use_project("lld", additional_tool_dirs)
        found = {
            name: self.use_llvm_tool(
                name, None, required, False, folders, use_installed
            )
            for name in LLD_FLAVOURS
        }
        for name, path in found.items():
            if path:
                # After `-flavor` or `=`, the name is the value of an option.
                pattern = r"(?<!-flavor\s)(?<!=)" + ToolSubst(re.escape(name)).regex
                self.add_tool_substitutions(ToolSubst(pattern, path, verbatim=True))
                self.config.available_features.add(name)
        return all(found.values())
