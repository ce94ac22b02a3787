//! The words in which developers ask for everyday tasks, and those that commands have for them.

type Words = &'static [&'static str];

/// Each row is one meaning: words that stand for each other; words and programs that they may
/// stand for, but not the other way round; and words in Japanese, Chinese and Korean, which are
/// read as the row's first word.
#[rustfmt::skip]
pub(super) const MEANINGS: &[(Words, Words, Words)] = &[
    (&["run", "execute"], &[], &["実行", "走らせ", "回す", "运行", "執行", "执行", "運行", "跑", "실행"]),
    (&["test"], &[], &["テスト", "试验", "测试", "測試", "单测", "테스트"]),
    (&["unit"], &[], &["ユニット", "単体", "单元", "單元", "단위"]),
    (&["integration"], &[], &["結合", "統合", "集成", "整合", "통합"]),
    (&["e2e"], &["playwright", "cypress"], &["端到端"]),
    (&["coverage", "cov"], &["cover"], &["カバレッジ", "覆盖率", "覆蓋率", "커버리지"]),
    (&["benchmark", "bench"], &[], &["ベンチマーク", "ベンチ", "基准", "벤치마크"]),
    (&["performance", "perf", "speed"], &["lighthouse", "hyperfine"], &["パフォーマンス", "性能", "速度", "성능"]),
    (&["build", "compile", "rebuild"], &["bundle"], &["ビルド", "コンパイル", "构建", "建置", "構建", "编译", "編譯", "打包", "빌드"]),
    (&["lint", "linter"], &[], &["リント", "リンター", "静的解析", "静态检查", "代码检查", "린트"]),
    (&["format", "fmt", "formatter"], &["prettier", "gofmt", "rustfmt", "black"], &["フォーマット", "整形", "格式化", "格式", "포맷"]),
    (&["type", "typecheck"], &["tsc", "mypy", "pyright"], &["型", "类型", "類型", "타입"]),
    (&["check", "verify", "validate"], &[], &["チェック", "確認", "検証", "检查", "檢查", "校验", "验证", "驗證", "확인", "검사"]),
    (&["fix", "autofix"], &[], &["修正", "直す", "修复", "修復", "수정"]),
    (&["start", "launch", "restart", "serve"], &["dev", "up"], &["起動", "立ち上げ", "启动", "啟動", "시작"]),
    (&["server"], &["serve", "runserver"], &["サーバー", "サーバ", "服务器", "伺服器", "服务", "서버"]),
    (&["dev", "development"], &[], &["開発", "开发", "開發", "개발"]),
    (&["local"], &["localhost"], &["ローカル", "本地", "로컬"]),
    (&["production", "prod"], &[], &["本番", "生产", "正式"]),
    (&["preview"], &[], &["プレビュー", "预览", "預覽"]),
    (&["generate", "regenerate", "gen", "regen", "codegen"], &["render"], &["生成", "생성"]),
    (&["update", "upgrade", "bump", "refresh"], &[], &["更新", "アップデート", "上げ", "升级", "升級", "업데이트"]),
    (&["install", "reinstall"], &[], &["インストール", "安装", "安裝", "설치"]),
    (&["dependency", "deps"], &[], &["依存", "依赖", "依賴", "의존성"]),
    (&["package"], &[], &["パッケージ", "패키지"]),
    (&["audit", "advisory", "vulnerability", "vuln"], &[], &["脆弱性", "漏洞", "취약점"]),
    (&["deploy", "deployment", "redeploy", "ship"], &[], &["デプロイ", "部署", "上线", "배포"]),
    (&["release", "publish"], &[], &["リリース", "公開", "发布", "發布", "发版", "릴리스"]),
    (&["version"], &[], &["バージョン", "版本", "버전"]),
    (&["database", "db"], &["sql", "psql", "sqlite3", "sqlite", "mysql"], &["データベース", "数据库", "資料庫", "데이터베이스"]),
    (&["migrate", "migration"], &[], &["マイグレーション", "迁移", "遷移", "마이그레이션"]),
    (&["schema"], &[], &["スキーマ", "스키마"]),
    (&["snapshot", "golden"], &[], &["スナップショット", "ゴールデン", "快照"]),
    (&["docs", "documentation"], &[], &["ドキュメント", "文档", "文檔", "문서"]),
    (&["site", "website"], &[], &["サイト", "网站", "網站", "站点", "사이트"]),
    (&["frontend", "ui"], &["web", "client"], &["フロントエンド", "フロント", "前端"]),
    (&["backend"], &["api"], &["バックエンド", "后端", "後端"]),
    (&["translation", "i18n", "locale"], &[], &["翻訳", "翻译", "翻譯", "번역"]),
    (&["container"], &["docker", "podman"], &["コンテナ", "容器", "컨테이너"]),
    (&["image"], &[], &["イメージ", "画像", "镜像", "图片", "이미지"]),
    (&["kubernetes", "k8s", "cluster"], &["kubectl", "helm"], &["クラスタ", "集群"]),
    (&["linux"], &["wsl"], &[]),
    (&["github"], &["gh"], &[]),
    (&["go", "golang"], &["golangci", "gofmt"], &[]),
    (&["rust"], &["cargo"], &[]),
    (&["python"], &["pytest", "pip", "uv", "ruff", "mypy"], &[]),
    (&["pr"], &[], &["プルリクエスト", "プルリク", "拉取请求"]),
    (&["ci", "workflow", "pipeline"], &[], &["ワークフロー", "流水线", "工作流"]),
    (&["log"], &[], &["ログ", "日志", "日誌", "로그"]),
    (&["commit"], &[], &["コミット", "提交", "커밋"]),
    (&["push"], &[], &["プッシュ", "推送", "푸시"]),
    (&["merge"], &[], &["マージ", "合并", "合併", "병합"]),
    (&["branch"], &[], &["ブランチ", "分支", "브랜치"]),
    (&["tag"], &[], &["タグ", "标签", "태그"]),
    (&["comment", "reply"], &[], &["コメント", "返信", "评论", "回复"]),
    (&["review"], &[], &["レビュー", "审查", "리뷰"]),
    (&["create", "open"], &["new"], &["作成", "作る", "创建", "建立", "新建"]),
    (&["view", "show", "see", "list"], &["status"], &["表示", "見る", "一覧", "查看", "列出", "状态", "状態"]),
    (&["delete", "remove", "rm", "clean", "clear", "drop", "prune", "wipe", "purge", "destroy"], &["uninstall", "truncate"], &["削除", "消す", "删除", "刪除", "清理", "清除", "삭제"]),
    (&["stop", "kill"], &["pkill", "down"], &["停止", "止め", "关闭", "중지"]),
    (&["reset", "undo", "discard", "restore"], &["rm", "wipe"], &["リセット", "重置", "초기화"]),
    (&["force"], &[], &["強制", "强制"]),
];

/// Words of a question that say nothing about the task.
#[rustfmt::skip]
pub(super) const FILLER: &[&str] = &[
    "command", "way", "use", "need", "want", "please", "project", "repo", "code", "everything",
    "whole", "entire", "full", "one", "single", "let", "now", "コマンド", "方法", "全部", "全体", "命令",
    "怎样", "所有", "项目", "專案", "代码",
];

/// Phrases that have one word.
pub(super) const PHRASES: &[(&str, &str)] =
    &[("pull request", "pr"), ("end to end", "e2e"), ("end-to-end", "e2e")];

/// A question with one of these meanings may be answered with a command that destroys something.
pub(super) const DESTRUCTIVE: &[&str] = &["delete", "stop", "reset", "force"];

/// A command with one of these words may run until it is stopped, and so never pass.
pub(super) const SERVING: &[&str] =
    &["start", "restart", "serve", "server", "runserver", "dev", "preview", "watch", "up"];
