<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="{id}" android:versionCode="{release}" android:versionName="{release}">

  <uses-sdk android:minSdkVersion="27" android:targetSdkVersion="35" />
  <uses-feature android:glEsVersion="0x00030000" android:required="true" />
  <!-- Any socket needs the first, and the multicast lock the second. Neither prompts the player. -->
  <uses-permission android:name="android.permission.INTERNET" />
  <uses-permission android:name="android.permission.CHANGE_WIFI_MULTICAST_STATE" />

  <!-- No backup: restored to a second phone, it would give two players one identity. -->
  <application android:label="{label}" android:icon="@mipmap/icon" android:appCategory="game"
      android:hasCode="false" android:allowBackup="false" android:extractNativeLibs="false">

    <!-- A process can make only one event loop, so the activity must never be made again. -->
    <activity android:name="android.app.NativeActivity" android:exported="true"
        android:launchMode="singleTask" android:screenOrientation="fullUser"
        android:theme="@android:style/Theme.Black.NoTitleBar.Fullscreen"
        android:windowSoftInputMode="stateHidden|adjustResize"
        android:configChanges="colorMode|density|fontScale|keyboard|keyboardHidden|layoutDirection|locale|mcc|mnc|navigation|orientation|screenLayout|screenSize|smallestScreenSize|touchscreen|uiMode">
      <meta-data android:name="android.app.lib_name" android:value="kumpu_android" />
      <intent-filter>
        <action android:name="android.intent.action.MAIN" />
        <category android:name="android.intent.category.LAUNCHER" />
      </intent-filter>
    </activity>
  </application>
</manifest>
