@echo off
rem Starts the tenon command on the JVM in JAVA_HOME, or else the one on PATH. It must be 24 or later.
rem It sets no variable, since the linked program would see it.
if defined JAVA_HOME "%JAVA_HOME%\bin\java.exe" "@%~dp0java.options" -p "%~dp0..\lib" -m dev.tenon.cli/dev.tenon.cli.Main %*
if not defined JAVA_HOME java "@%~dp0java.options" -p "%~dp0..\lib" -m dev.tenon.cli/dev.tenon.cli.Main %*
exit /b %ERRORLEVEL%
