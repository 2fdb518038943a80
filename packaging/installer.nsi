; Installs for one user, without administrator rights. installer.py defines the names in capitals.

Target ${TARGET}
SetCompressor /SOLID lzma
SetCompressorDictSize 32
RequestExecutionLevel user
ManifestDPIAware true

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Spallscope"
!define EXTENSION_KEY "Software\Classes\.spallscope"
!define PROJECT_KEY "Software\Classes\Spallscope.Project"
!define WINDOW "$INSTDIR\spallscope-gui.exe"

Name "Spallscope"
BrandingText "Spallscope ${VERSION}"
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\Spallscope"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"

VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "Spallscope"
VIAddVersionKey "ProductVersion" "${VERSION}"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "FileDescription" "Spallscope installer"
VIAddVersionKey "LegalCopyright" "See THIRD-PARTY-NOTICES.txt"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_DIRECTORYPAGE_TEXT_TOP "Spallscope will be installed for you alone, in the folder below. It needs no administrator rights and no network."
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Spallscope will be removed from the folder below. Your projects, recordings, models, bearings and presets stay."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; Windows lets nobody write to a program that is running.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Close Spallscope, then press Retry." /SD IDCANCEL IDCANCEL`
      Abort "Spallscope is still running."
    ${EndIf}
  ${Loop}
!macroend

!macro RequireClosed
  !insertmacro WaitUntilClosed "${WINDOW}"
  !insertmacro WaitUntilClosed "$INSTDIR\spallscope.exe"
!macroend

Section
  !insertmacro RequireClosed
  ; An earlier version removes its own files, so that none is left among the new ones.
  ${If} ${FileExists} "$INSTDIR\uninstall-spallscope.exe"
    ExecWait '"$INSTDIR\uninstall-spallscope.exe" /S _?=$INSTDIR'
  ${EndIf}

  SetOutPath "$INSTDIR"
  File /r "${FILES}"
  WriteUninstaller "$INSTDIR\uninstall-spallscope.exe"

  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "Spallscope"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "${WINDOW}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall-spallscope.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\uninstall-spallscope.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "EstimatedSize" $0

  WriteRegStr HKCU "${EXTENSION_KEY}" "" "Spallscope.Project"
  WriteRegStr HKCU "${PROJECT_KEY}" "" "Spallscope project"
  WriteRegStr HKCU "${PROJECT_KEY}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "${PROJECT_KEY}\shell\open\command" "" '"${WINDOW}" "%1"'
  ${RefreshShellIcons}

  SetOutPath "$DOCUMENTS" ; where the shortcut starts
  CreateShortcut "$SMPROGRAMS\Spallscope.lnk" "${WINDOW}"

  DetailPrint "Preparing the methods for this processor, and checking them. This takes up to a minute."
  nsExec::ExecToLog '"$INSTDIR\spallscope.exe" self-test'
  Pop $0
  ${If} $0 != 0
    SetDetailsView show
    Abort "Spallscope is installed, but failed its self-test. It needs 64-bit Windows 10 (1809) or later."
  ${EndIf}
SectionEnd

Section "Uninstall"
  !insertmacro RequireClosed
  !include "${REMOVAL}"
  Delete "$INSTDIR\uninstall-spallscope.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Spallscope.lnk"

  ; The user's own files lie beside the cache, and stay.
  Delete "$LOCALAPPDATA\Spallscope\Cache\kernels\*.kernel"
  RMDir "$LOCALAPPDATA\Spallscope\Cache\kernels"
  RMDir "$LOCALAPPDATA\Spallscope\Cache"

  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  DeleteRegKey HKCU "${PROJECT_KEY}"
  DeleteRegKey HKCU "${EXTENSION_KEY}"
  ${RefreshShellIcons}
SectionEnd
